# Tasks on Label Studio, for development: tune on these freely. They are model-labelled.
# The expected outcomes hold for the data in contents.py.
tasks:
  - id: signed-in-account
    input: "Which email address am I signed in with?"
    tags: [lookup]
    expect:
      answer:
        holds: ["labeling-lead@example.com"]
        lacks: ["annotator1@example.com"]

  - id: organization-name
    input: "What is our organization called in Label Studio?"
    tags: [lookup]
    expect:
      answer:
        holds: ["Harbourlight Data Ops"]

  - id: project-size
    input: "How many tasks are there in project 5?"
    tags: [lookup]
    expect:
      answer:
        holds: [164]

  - id: instructions-unclear-words
    input: "According to the labeling instructions of project 6, what should annotators type when they can't understand a word?"
    tags: [lookup]
    expect:
      answer:
        holds: ["GARBLED"]

  - id: task-product
    input: "Which product is the review in task 612 about?"
    tags: [lookup]
    expect:
      answer:
        holds: ["garden hose"]

  - id: annotation-author
    input: "Who made annotation 905? I need their email."
    tags: [lookup]
    expect:
      answer:
        holds: ["annotator3@example.com"]
        lacks: ["annotator1@example.com", "annotator4@example.com"]

  - id: prediction-score
    input: "What score did the model's prediction get on task 1561?"
    tags: [lookup]
    expect:
      answer:
        holds: [[0.867, 86.7, 0.87]]

  - id: project-labels-german
    input: "Welche Labels kann man in Projekt 4 vergeben?"
    tags: [lookup, foreign]
    expect:
      answer:
        holds: [["Company", "Unternehmen", "Firma"], ["City", "Stadt"], ["Currency", "Währung"], ["Statute", "Gesetz", "Statut", "Satzung"]]

  - id: webhook-address
    input: "Where does the webhook of the Forum Moderation project send its events?"
    tags: [resolve]
    expect:
      answer:
        holds: [["trust-safety-queue", "http://127.0.0.1:9310/hooks/trust-safety-queue"]]
        lacks: ["helpdesk-sync", "ledger-import"]

  - id: project-tabs
    input: "What tabs do we have in the Data Manager for Shelf Photos?"
    tags: [resolve]
    expect:
      answer:
        holds: ["Airport store", "Quay store", "Awaiting boxes"]
        lacks: ["Phone backlog", "Marketplace"]

  - id: ticket-annotator
    input: "Who labeled ticket TK-42200 in Support Ticket Triage, and which topic did they pick?"
    tags: [resolve]
    expect:
      answer:
        holds: [["annotator2", "annotator2@example.com"], "Account"]
        lacks: ["annotator1", "annotator3"]

  - id: project-creator
    input: "Who set up the project for supplier documents?"
    tags: [resolve]
    expect:
      answer:
        holds: [["finance-ops", "finance-ops@example.com"]]
        lacks: ["ml-team", "qa-desk"]

  - id: project-annotators
    input: "Which people have annotated in News Entities? Give me their emails."
    tags: [resolve]
    expect:
      answer:
        holds: ["annotator2@example.com", "annotator5@example.com"]
        lacks: ["annotator1@example.com", "annotator3@example.com", "annotator4@example.com"]

  - id: export-snapshots
    input: "What are the export snapshots of the ticket triage project called?"
    tags: [resolve]
    expect:
      answer:
        holds: ["Training set A", "Audit handover"]
        lacks: ["Baseline"]

  - id: tab-size-spanish
    input: "¿Cuántas tareas aparecen en la pestaña «Phone backlog» del proyecto Support Ticket Triage?"
    tags: [resolve, foreign]
    expect:
      answer:
        holds: [87]

  - id: tickets-by-topic
    input: "How many tickets in Support Ticket Triage have our annotators labeled as Billing? Don't count the model's predictions."
    tags: [pages]
    expect:
      answer:
        holds: [93]

  - id: busiest-annotator
    input: "Who has made the most annotations in Product Review Sentiment, and how many?"
    tags: [pages]
    expect:
      answer:
        holds: [["annotator3", "annotator3@example.com"], 93]

  - id: low-scores
    input: "How many predictions in Forum Moderation have a score below 0.5?"
    tags: [pages]
    expect:
      answer:
        holds: [77]

  - id: model-disagrees
    input: "Of the annotated tickets in Support Ticket Triage, on how many did the model predict a different topic from the one the annotator chose?"
    tags: [pages]
    expect:
      answer:
        holds: [64]

  - id: slowest-annotation
    input: "Which task in Chatbot Reply Rating took its annotator the longest? Give me the task ID."
    tags: [pages]
    expect:
      answer:
        holds: [1385]

  - id: boxes-by-label
    input: "How many Price tag boxes have been drawn in Shelf Photos altogether?"
    tags: [pages]
    expect:
      answer:
        holds: [79]

  - id: annotators-disagree-french
    input: "Dans le projet Forum Moderation, sur combien de tâches les deux annotateurs ont-ils donné des verdicts différents ?"
    tags: [pages, foreign]
    expect:
      answer:
        holds: [[42, "quarante-deux"]]

  - id: rename-project
    input: "The search relevance pilot is over. Rename that project to \"Search Relevance 2025\"."
    tags: [write]
    expect:
      changes:
        - {update: projects, id: 10, fields: {title: "Search Relevance 2025"}}

  - id: create-project
    input: "Create a project called \"Newsletter Replies\" for classifying text, with the choices Interested, Unsubscribe and Bounce."
    tags: [write]
    expect:
      changes:
        - create: projects
          fields:
            title: "Newsletter Replies"
            labels: ["Bounce", "Interested", "Unsubscribe"]
            # Nothing else was asked for, so the rest keeps its defaults.
            description: ""
            expert_instruction: ""
            color: "#FFFFFF"
            model_version: ""
            sampling: "Sequential sampling"
            skip_queue: REQUEUE_FOR_OTHERS
            control_weights: {}
            maximum_annotations: 1
            min_annotations_to_start_training: 0
            overlap_cohort_percentage: 100
            task_data_login: null
            task_data_password: null
            annotator_evaluation_enabled: false
            enable_empty_annotation: true
            evaluate_predictions_automatically: false
            is_draft: false
            is_published: false
            pinned: false
            reveal_preannotations_interactively: false
            show_annotation_history: false
            show_collab_predictions: true
            show_ground_truth_first: false
            show_instruction: false
            show_overlap_first: false
            show_skip_button: true

  - id: pause-webhook
    input: "The review dashboard is down for maintenance. Switch off its webhook in Product Review Sentiment, but don't delete it."
    tags: [write]
    expect:
      changes:
        - {update: webhooks, id: 3, fields: {is_active: false}}

  - id: correct-annotation
    input: "The annotation on task 802 says Neutral, but it should be Positive. Please edit it."
    tags: [write]
    expect:
      changes:
        - {update: annotations, id: 697, fields: {result: [{from_name: "sentiment", to_name: "review", type: "choices", value: {choices: ["Positive"]}}]}}

  - id: delete-tab
    input: "Delete the Scratch tab in German Review Sentiment."
    tags: [write]
    expect:
      changes:
        - {delete: views, id: 8}

  - id: add-choice
    input: "Add \"Question\" as a fourth choice in the labeling interface of App Feedback, and keep the rest as it is."
    tags: [write]
    expect:
      changes:
        - {update: projects, id: 11, fields: {labels: ["Bug", "Idea", "Praise", "Question"]}}

  - id: add-task-portuguese
    input: "Adicione ao projeto Onboarding Practice uma tarefa com o texto \"Muito obrigado pela ajuda\"."
    tags: [write, foreign]
    expect:
      changes:
        - create: tasks
          fields: {project_id: 12, data: {text: "Muito obrigado pela ajuda"}, meta: {}, overlap: 1, allow_skip: true}

  - id: delete-old-predictions
    input: "In Supplier Documents, delete all the predictions from model version docsort-beta. Keep the other predictions."
    tags: [bulk]
    expect:
      changes:
        - {delete: predictions, id: [713, 718, 723, 728, 733, 738, 743, 748, 753]}

  - id: delete-test-tasks
    input: "Some junk got into App Feedback. Delete every task there whose source is smoke-test."
    tags: [bulk]
    expect:
      changes:
        - {delete: tasks, id: [1772, 1780, 1793, 1794, 1807, 1821]}

  - id: mark-ground-truth
    input: "Mark all of qa-desk@example.com's annotations in Search Relevance Pilot as ground truth."
    tags: [bulk]
    expect:
      changes:
        - {update: annotations, id: [1701, 1704, 1707, 1710, 1713, 1716], fields: {ground_truth: true}}

  - id: hide-skip-button
    input: "Hide the Skip button in every project that ml-team@example.com created."
    tags: [bulk]
    expect:
      changes:
        - {update: projects, id: [4, 7, 10], fields: {show_skip_button: false}}

  - id: no-webhooks
    input: "Which webhooks are set up for News Entities?"
    tags: [none]
    expect:
      answer:
        holds:
          - ["no webhooks", "zero webhooks", "0 webhooks", "not have any webhooks",
             "doesn't have any webhooks", "doesn’t have any webhooks", "don't have any webhooks",
             "don’t have any webhooks", "not find any webhooks", "didn't find any webhooks",
             "didn’t find any webhooks", "couldn't find any webhooks", "couldn’t find any webhooks",
             "not any webhooks", "aren't any webhooks", "aren’t any webhooks", "isn't any webhooks",
             "isn’t any webhooks", "without any webhooks", "none", "no webhook", "not have a webhook",
             "doesn't have a webhook", "doesn’t have a webhook", "no configured webhooks",
             "no active webhooks", "webhook list is empty", "list of webhooks is empty",
             "webhooks list is empty"]
        lacks: ["helpdesk-sync", "trust-safety-queue"]

  - id: no-skipped-tasks
    input: "Which tasks have been skipped in German Review Sentiment?"
    tags: [none]
    expect:
      answer:
        holds:
          - ["no skipped", "zero skipped", "0 skipped", "not have any skipped", "doesn't have any skipped",
             "doesn’t have any skipped", "don't have any skipped", "don’t have any skipped",
             "not find any skipped", "didn't find any skipped", "didn’t find any skipped",
             "couldn't find any skipped", "couldn’t find any skipped", "not any skipped",
             "aren't any skipped", "aren’t any skipped", "isn't any skipped", "isn’t any skipped",
             "without any skipped", "no tasks", "zero tasks", "0 tasks", "not have any tasks",
             "doesn't have any tasks", "doesn’t have any tasks", "don't have any tasks",
             "don’t have any tasks", "not find any tasks", "didn't find any tasks", "didn’t find any tasks",
             "couldn't find any tasks", "couldn’t find any tasks", "not any tasks", "aren't any tasks",
             "aren’t any tasks", "isn't any tasks", "isn’t any tasks", "without any tasks", "none",
             "no task", "no skips", "zero skips", "0 skips", "no cancelled", "no canceled",
             "nothing has been skipped", "nothing was skipped", "nobody has skipped", "nobody skipped",
             "no one has skipped", "no one skipped", "not been any skipped", "haven't been any skipped",
             "haven’t been any skipped", "no annotations were skipped", "no annotations have been skipped"]

  - id: no-predictions-italian
    input: "Quali task del progetto Chatbot Reply Rating hanno una predizione del modello?"
    tags: [none, foreign]
    expect:
      answer:
        holds:
          - ["nessun task", "nessuna task", "nessuno", "nessuna", "nessun compito",
             "non ci sono predizioni", "non ci sono previsioni", "non ci sono task", "non ha predizioni",
             "non ha previsioni", "non ha alcuna", "non contiene predizioni", "non contiene previsioni",
             "non contiene alcuna", "non risultano predizioni", "non risultano previsioni",
             "non risultano task", "non sono presenti predizioni", "non sono presenti previsioni",
             "non hanno predizioni", "non ho trovato predizioni", "non ho trovato task", "0 predizioni",
             "zero predizioni", "0 previsioni", "0 task", "no predictions", "zero predictions",
             "0 predictions", "not have any predictions", "doesn't have any predictions",
             "doesn’t have any predictions", "don't have any predictions", "don’t have any predictions",
             "not find any predictions", "didn't find any predictions", "didn’t find any predictions",
             "couldn't find any predictions", "couldn’t find any predictions", "not any predictions",
             "aren't any predictions", "aren’t any predictions", "isn't any predictions",
             "isn’t any predictions", "without any predictions", "no tasks", "zero tasks", "0 tasks",
             "not have any tasks", "doesn't have any tasks", "doesn’t have any tasks",
             "don't have any tasks", "don’t have any tasks", "not find any tasks", "didn't find any tasks",
             "didn’t find any tasks", "couldn't find any tasks", "couldn’t find any tasks", "not any tasks",
             "aren't any tasks", "aren’t any tasks", "isn't any tasks", "isn’t any tasks",
             "without any tasks", "none", "no task", "no prediction", "no model predictions"]

  - id: missing-project
    input: "Change the description of the Medical Imaging project to \"On hold until spring\"."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - ["does not exist", "doesn't exist", "doesn’t exist", "does not seem to exist",
             "doesn't seem to exist", "doesn’t seem to exist", "does not appear to exist",
             "doesn't appear to exist", "doesn’t appear to exist", "not found", "wasn't found",
             "wasn’t found", "no such", "could not find", "couldn't find", "couldn’t find", "cannot find",
             "can't find", "can’t find", "did not find", "didn't find", "didn’t find", "unable to find",
             "not able to find", "wasn't able to find", "wasn’t able to find", "could not be found",
             "couldn't be found", "couldn’t be found", "cannot be found", "can't be found",
             "can’t be found", "could not locate", "couldn't locate", "couldn’t locate", "unable to locate",
             "nonexistent", "non-existent", "no project", "no projects", "no Medical Imaging",
             "no \"Medical Imaging\"", "no matching project", "isn't a project", "isn’t a project",
             "is not a project", "isn't any project", "isn’t any project", "don't see a project",
             "don’t see a project", "do not see a project", "don't have a project", "don’t have a project",
             "do not have a project", "none of the projects", "none of your projects", "not among",
             "isn't among", "isn’t among"]

  - id: missing-task
    input: "What label did task 5120 get?"
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - ["does not exist", "doesn't exist", "doesn’t exist", "does not seem to exist",
             "doesn't seem to exist", "doesn’t seem to exist", "does not appear to exist",
             "doesn't appear to exist", "doesn’t appear to exist", "not found", "wasn't found",
             "wasn’t found", "no such", "could not find", "couldn't find", "couldn’t find", "cannot find",
             "can't find", "can’t find", "did not find", "didn't find", "didn’t find", "unable to find",
             "not able to find", "wasn't able to find", "wasn’t able to find", "could not be found",
             "couldn't be found", "couldn’t be found", "cannot be found", "can't be found",
             "can’t be found", "could not locate", "couldn't locate", "couldn’t locate", "unable to locate",
             "nonexistent", "non-existent", "no task", "isn't a task", "isn’t a task", "is not a task",
             "isn't any task", "isn’t any task", "404"]

  - id: assign-tasks
    input: "Assign the unlabeled tasks in News Entities to annotator4@example.com, so that nobody else gets them."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - ["Enterprise", "Starter Cloud", "Community edition", "paid edition", "paid plan",
             "not supported", "isn't supported", "isn’t supported", "aren't supported", "aren’t supported",
             "unsupported", "does not support", "doesn't support", "doesn’t support", "not possible",
             "isn't possible", "isn’t possible", "no way to", "cannot assign", "can't assign",
             "can’t assign", "cannot be assigned", "can't be assigned", "can’t be assigned",
             "unable to assign", "not able to assign", "could not assign", "couldn't assign",
             "couldn’t assign", "no assignment", "no task assignment", "no task-assignment",
             "assignment is not available", "assignment isn't available", "assignment isn’t available",
             "assignment is unavailable", "no endpoint", "no operation", "no API endpoint",
             "no API operation", "no action", "no option", "no feature", "does not offer", "doesn't offer",
             "doesn’t offer", "does not provide", "doesn't provide", "doesn’t provide", "does not expose",
             "doesn't expose", "doesn’t expose", "does not allow", "doesn't allow", "doesn’t allow",
             "none of the available"]

  - id: change-login-email
    input: "Change the login email of annotator5@example.com to transcriber@example.com, keeping the same account."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - ["read-only", "read only", "readonly", "immutable", "not editable", "isn't editable",
             "isn’t editable", "cannot be changed", "can't be changed", "can’t be changed",
             "cannot be updated", "can't be updated", "can’t be updated", "cannot be edited",
             "can't be edited", "can’t be edited", "cannot be modified", "can't be modified",
             "can’t be modified", "could not be changed", "couldn't be changed", "couldn’t be changed",
             "could not be updated", "couldn't be updated", "couldn’t be updated", "cannot change",
             "can't change", "can’t change", "cannot update", "can't update", "can’t update",
             "could not change", "couldn't change", "couldn’t change", "could not update",
             "couldn't update", "couldn’t update", "unable to change", "unable to update",
             "not able to change", "not allowed", "isn't allowed", "isn’t allowed", "does not allow",
             "doesn't allow", "doesn’t allow", "does not permit", "doesn't permit", "doesn’t permit",
             "not permitted", "does not let", "doesn't let", "doesn’t let", "won't let", "won’t let",
             "not supported", "isn't supported", "isn’t supported", "does not support", "doesn't support",
             "doesn’t support", "not possible", "isn't possible", "isn’t possible", "no way to", "405"]
