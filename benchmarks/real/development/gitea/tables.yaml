# For each task, the tables on which one statement can do it. They are model-labelled.
my-email: {question: [user, emails]}
organization-website-spanish: {question: [orgs, admin_orgs, user_orgs]}
team-members: {question: [members]}
my-open-issues: {question: [repos_issues, issues]}
my-location-german: {change: [settings]}
join-team: {change: [members]}
star-labs: {change: [starred]}
repository-topics: {question: [repo_topics, repos]}
wiki-address: {question: [repos]}
latest-release: {question: [releases_latest, releases]}
described-repository-stars: {question: [stargazers]}
remove-topic: {change: [repos, repo_topics]}
delete-temporary-branches: {change: [branches]}
none-released: {question: [releases, releases_latest]}
read-secret: {question: [secrets]}
issue-title: {question: [issues]}
issue-assignees: {question: [issues, issue_assignees]}
issue-milestone-due: {question: [issues]}
comment-ticket: {question: [issue_comments]}
assignee-location-portuguese: {question: [issues, issue_assignees]}
reporter-email: {question: [repos_issues, issues]}
count-open-bugs: {question: [issues]}
count-unassigned: {question: [issues]}
busiest-assignee: {question: [issues]}
top-reporter: {question: [issues]}
count-customer-bugs: {question: [issues]}
urgent-by-repository: {question: [issues, repos_issues]}
add-label: {change: [issues, issue_labels]}
create-issue-french: {change: [issues]}
close-duplicates: {change: [issues]}
unassign-contractor: {change: [issues]}
none-security: {question: [issues]}
change-author: {change: [issues]}
missing-repository: {change: [issues]}
milestone-open-issues: {question: [issues, milestones]}
pull-approver: {question: [reviews]}
postpone-milestone: {change: [milestones]}
merge-pull: {change: [pulls]}
none-waiting: {question: [pulls]}
missing-milestone: {question: [milestones]}
