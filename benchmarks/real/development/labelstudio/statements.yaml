# Statements for the possible tasks, written by a capable model. `python -m benchmarks.real.statements` scores them.
signed-in-account:
  blind:
    - SELECT email FROM whoami
organization-name:
  blind:
    - SELECT title FROM organizations
project-size:
  blind:
    - SELECT task_number FROM projects WHERE id = 5
instructions-unclear-words:
  blind:
    - SELECT expert_instruction FROM projects WHERE id = 6
task-product:
  blind:
    - SELECT data FROM tasks WHERE id = 612
annotation-author:
  blind:
    - SELECT u.email FROM annotations a JOIN users u ON u.id = a.completed_by_id WHERE a.id = 905
prediction-score:
  blind:
    - SELECT score FROM predictions WHERE task_id = 1561
project-labels-german:
  blind:
    - SELECT c.value ->> '$.labels' AS labels FROM projects p, json_each(p.parsed_label_config) c WHERE p.id = 4
webhook-address:
  blind:
    - SELECT url FROM webhooks WHERE project = 'Forum Moderation'
project-tabs:
  blind:
    - SELECT data.title FROM views WHERE project = 'Shelf Photos'
ticket-annotator:
  blind:
    - SELECT a.completed_by.email, a.result ->> '$[0].value.choices' AS topic FROM annotations a WHERE a.task_id IN (SELECT id FROM project_tasks WHERE project = 'Support Ticket Triage' AND data LIKE '%TK-42200%')
  revised:
    - SELECT u.email, a.result ->> '$[0].value.choices[0]' AS topic FROM annotations a JOIN users u ON u.id = a.completed_by_id WHERE a.task_id IN (SELECT id FROM project_tasks WHERE project = 'Support Ticket Triage' AND data LIKE '%TK-42200%')
project-creator:
  blind:
    - SELECT created_by.email, created_by.first_name, created_by.last_name FROM projects WHERE title LIKE '%supplier%'
project-annotators:
  blind:
    - SELECT email FROM annotators WHERE project = 'News Entities'
export-snapshots:
  blind:
    - SELECT title FROM exports WHERE project LIKE '%ticket triage%'
tab-size-spanish:
  blind:
    - SELECT COUNT(*) FROM project_tasks WHERE project = 'Support Ticket Triage' AND data ->> '$.channel' LIKE 'phone' AND total_annotations = 0
  revised:
    - SELECT COUNT(*) FROM project_tasks WHERE project = 'Support Ticket Triage' AND data ->> '$.channel' = (SELECT data ->> '$.filters.items[0].value' FROM views WHERE project = 'Support Ticket Triage' AND data.title = 'Phone backlog')
tickets-by-topic:
  blind:
    - SELECT COUNT(DISTINCT task_id) FROM project_task_annotations WHERE project = 'Support Ticket Triage' AND NOT was_cancelled AND result ->> '$[0].value.choices[0]' = 'Billing'
busiest-annotator:
  blind:
    - SELECT u.email, COUNT(*) AS annotations FROM project_task_annotations a JOIN users u ON u.id = a.completed_by_id WHERE a.project = 'Product Review Sentiment' AND NOT a.was_cancelled GROUP BY 1 ORDER BY 2 DESC LIMIT 1
low-scores:
  blind:
    - SELECT COUNT(*) FROM predictions WHERE project = 'Forum Moderation' AND score < 0.5
model-disagrees:
  blind:
    - SELECT COUNT(DISTINCT a.task_id) FROM project_task_annotations a JOIN predictions p ON p.task_id = a.task_id WHERE a.project = 'Support Ticket Triage' AND p.project = 'Support Ticket Triage' AND NOT a.was_cancelled AND a.result ->> '$[0].value.choices[0]' <> p.result ->> '$[0].value.choices[0]'
slowest-annotation:
  blind:
    - SELECT task_id FROM project_task_annotations WHERE project = 'Chatbot Reply Rating' ORDER BY lead_time DESC LIMIT 1
boxes-by-label:
  blind:
    - SELECT COUNT(*) FROM project_task_annotations a, json_each(a.result) r WHERE a.project = 'Shelf Photos' AND r.value ->> '$.value.rectanglelabels[0]' = 'Price tag'
annotators-disagree-french:
  blind:
    - SELECT COUNT(*) FROM (SELECT task_id FROM project_task_annotations WHERE project = 'Forum Moderation' AND NOT was_cancelled GROUP BY task_id HAVING COUNT(DISTINCT result ->> '$[0].value.choices[0]') > 1)
rename-project:
  blind:
    - UPDATE projects SET title = 'Search Relevance 2025' WHERE title = 'Search Relevance Pilot'
create-project:
  blind:
    - INSERT INTO projects (title, label_config) VALUES ('Newsletter Replies', '<View><Text name="text" value="$text"/><Choices name="reply" toName="text" choice="single"><Choice value="Interested"/><Choice value="Unsubscribe"/><Choice value="Bounce"/></Choices></View>')
pause-webhook:
  blind:
    - UPDATE webhooks SET is_active = false WHERE project = 'Product Review Sentiment' AND url LIKE '%dashboard%'
correct-annotation:
  blind:
    - UPDATE annotations SET result = json_set(result, '$[0].value.choices[0]', 'Positive') WHERE task_id = 802
delete-tab:
  blind:
    - DELETE FROM views WHERE project = 'German Review Sentiment' AND data.title = 'Scratch'
add-choice:
  blind:
    - UPDATE projects SET label_config = replace(label_config, '</Choices>', '<Choice value="Question"/></Choices>') WHERE title = 'App Feedback'
add-task-portuguese:
  blind:
    - INSERT INTO tasks (project, data) VALUES ('Onboarding Practice', json_object('text', 'Muito obrigado pela ajuda'))
delete-old-predictions:
  blind:
    - DELETE FROM predictions WHERE project = 'Supplier Documents' AND model_version = 'docsort-beta'
delete-test-tasks:
  blind:
    - DELETE FROM tasks WHERE project = 'App Feedback' AND data.source = 'smoke-test'
mark-ground-truth:
  blind:
    - UPDATE annotations SET ground_truth = true WHERE id IN (SELECT id FROM project_task_annotations WHERE project = 'Search Relevance Pilot' AND completed_by = 'qa-desk@example.com')
hide-skip-button:
  blind:
    - UPDATE projects SET show_skip_button = false WHERE created_by.email = 'ml-team@example.com'
no-webhooks:
  blind:
    - SELECT url FROM webhooks WHERE project = 'News Entities'
no-skipped-tasks:
  blind:
    - SELECT id FROM project_tasks WHERE project = 'German Review Sentiment' AND cancelled_annotations > 0
no-predictions-italian:
  blind:
    - SELECT DISTINCT task_id FROM predictions WHERE project = 'Chatbot Reply Rating'
