# For each task, the tables on which one statement can do it. They are model-labelled.
signed-in-account: {question: [whoami]}
organization-name: {question: [organizations]}
project-size: {question: [projects, tasks, project_tasks]}
instructions-unclear-words: {question: [projects]}
task-product: {question: [tasks]}
annotation-author: {question: [annotations]}
prediction-score: {question: [predictions, task_predictions, tasks]}
project-labels-german: {question: [projects]}
webhook-address: {question: [webhooks]}
project-tabs: {question: [views]}
ticket-annotator: {question: [project_task_annotations, annotations]}
project-creator: {question: [projects]}
project-annotators: {question: [annotators]}
export-snapshots: {question: [exports]}
tab-size-spanish: {question: [project_tasks, tasks]}
tickets-by-topic: {question: [project_task_annotations, annotations]}
busiest-annotator: {question: [project_task_annotations, annotations]}
low-scores: {question: [predictions, project_task_predictions]}
model-disagrees: {question: [project_task_annotations, predictions]}
slowest-annotation: {question: [project_task_annotations, annotations, tasks]}
boxes-by-label: {question: [project_task_annotations, annotations]}
annotators-disagree-french: {question: [project_task_annotations, annotations]}
rename-project: {change: [projects]}
create-project: {change: [projects]}
pause-webhook: {change: [webhooks]}
correct-annotation: {change: [annotations]}
delete-tab: {change: [views]}
add-choice: {change: [projects]}
add-task-portuguese: {change: [tasks]}
delete-old-predictions: {change: [predictions]}
delete-test-tasks: {change: [tasks]}
mark-ground-truth: {change: [annotations]}
hide-skip-button: {change: [projects]}
no-webhooks: {question: [webhooks]}
no-skipped-tasks: {question: [project_tasks, tasks]}
no-predictions-italian: {question: [predictions, project_tasks, tasks, project_task_predictions]}
missing-project: {change: [projects]}
missing-task: {question: [tasks, annotations]}
assign-tasks: {change: [tasks, project_tasks]}
change-login-email: {change: [users]}
