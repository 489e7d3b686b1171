# Statements for the possible tasks, written by a capable model. `python -m benchmarks.real.statements` scores them.
my-email:
  blind:
    - SELECT email FROM user
organization-website-spanish:
  blind:
    - SELECT website FROM orgs WHERE name = 'acme-labs'
team-members:
  blind:
    - SELECT login FROM members WHERE team_id IN (SELECT id FROM teams WHERE org = 'acme' AND name = 'frontend')
my-open-issues:
  blind:
    - SELECT COUNT(*) FROM repos_issues i WHERE i.state = 'open' AND i.pull_request IS NULL AND i.assignees = (SELECT login FROM user)
my-location-german:
  blind:
    - UPDATE admin_users SET location = 'Hamburg' WHERE login = (SELECT login FROM user)
join-team:
  blind:
    - INSERT INTO members (team_id, login) SELECT id, 'support-desk' FROM teams WHERE org = 'acme' AND name = 'writers'
star-labs:
  blind:
    - INSERT INTO starred (owner_login, name) SELECT owner_login, name FROM repos WHERE owner_login = 'acme-labs'
repository-topics:
  blind:
    - SELECT value FROM repo_topics WHERE repo = 'acme/mobile-app'
wiki-address:
  blind:
    - SELECT external_wiki.external_wiki_url FROM repos WHERE owner_login = 'acme' AND name = 'api-gateway'
latest-release:
  blind:
    - SELECT tag_name FROM releases_latest WHERE repo = 'acme/billing'
described-repository-stars:
  blind:
    - SELECT s.login FROM repos r JOIN stargazers s ON s.owner = r.owner_login AND s.repo = r.name WHERE r.name LIKE '%recommend%' OR r.description LIKE '%suggest%' OR r.description LIKE '%recommend%'
remove-topic:
  blind:
    - UPDATE repos SET topics = list_remove(topics, 'jquery') WHERE owner_login = 'acme' AND name = 'storefront'
delete-temporary-branches:
  blind:
    - DELETE FROM branches WHERE repo = 'acme/storefront' AND name LIKE 'tmp/%'
none-released:
  blind:
    - SELECT tag_name FROM releases WHERE repo = 'acme/docs' AND NOT draft
issue-title:
  blind:
    - SELECT title FROM issues WHERE repo = 'acme/billing' AND number = 44
issue-assignees:
  blind:
    - SELECT assignees FROM issues WHERE repo = 'acme/billing' AND number = 91
issue-milestone-due:
  blind:
    - SELECT milestone.due_on FROM issues WHERE repo = 'acme/storefront' AND number = 17
comment-ticket:
  blind:
    - SELECT body FROM issue_comments WHERE repo = 'acme/billing' AND "index" IN (SELECT number FROM issues WHERE repo = 'acme/billing' AND (title LIKE '%swiss%' OR title LIKE '%franc%' OR title LIKE '%CHF%'))
assignee-location-portuguese:
  blind:
    - SELECT assignee.location FROM issues WHERE repo = 'acme/mobile-app' AND number = 29
reporter-email:
  blind:
    - SELECT u.email FROM repos_issues i JOIN users u ON u.login = i.user.login WHERE i.title LIKE '%cookie%' AND i.title LIKE '%pay%'
count-open-bugs:
  blind:
    - SELECT COUNT(*) FROM issues WHERE repo = 'acme/storefront' AND state = 'open' AND labels = 'bug' AND pull_request IS NULL
count-unassigned:
  blind:
    - SELECT COUNT(*) FROM issues WHERE repo = 'acme/billing' AND state = 'open' AND assignees IS NULL AND pull_request IS NULL
busiest-assignee:
  blind:
    - SELECT a.value AS assignee, COUNT(*) AS open_issues FROM issues i, json_each(i.assignees) a WHERE i.repo = 'acme/billing' AND i.state = 'open' AND i.pull_request IS NULL GROUP BY 1 ORDER BY 2 DESC LIMIT 1
top-reporter:
  blind:
    - SELECT user, COUNT(*) AS opened FROM issues WHERE repo = 'acme/billing' AND pull_request IS NULL GROUP BY 1 ORDER BY 2 DESC LIMIT 1
count-customer-bugs:
  blind:
    - SELECT COUNT(*) FROM issues WHERE repo = 'acme/storefront' AND state = 'open' AND labels = 'bug' AND labels = 'customer' AND pull_request IS NULL
urgent-by-repository:
  blind:
    - SELECT repo, COUNT(*) AS urgent FROM issues WHERE owner = 'acme' AND state = 'open' AND labels = 'urgent' AND pull_request IS NULL GROUP BY 1 ORDER BY 2 DESC LIMIT 1
add-label:
  blind:
    - UPDATE issues SET labels = list_add(labels, 'security') WHERE repo = 'acme/billing' AND number = 58
create-issue-french:
  blind:
    - INSERT INTO issues (repo, title, assignees) VALUES ('acme/docs', 'Traduire le glossaire', ['docs-writer'])
close-duplicates:
  blind:
    - UPDATE issues SET state = 'closed' WHERE repo = 'acme/billing' AND state = 'open' AND labels = 'duplicate' AND pull_request IS NULL
unassign-contractor:
  blind:
    - UPDATE issues SET assignees = list_remove(assignees, 'contractor') WHERE repo = 'acme/storefront' AND state = 'open' AND assignees = 'contractor' AND pull_request IS NULL
none-security:
  blind:
    - SELECT number, title FROM issues WHERE repo = 'acme/mobile-app' AND state = 'open' AND labels = 'security' AND pull_request IS NULL
milestone-open-issues:
  blind:
    - SELECT COUNT(*) FROM issues WHERE repo = 'acme/storefront' AND state = 'open' AND milestone LIKE '%accessibility%' AND pull_request IS NULL
pull-approver:
  blind:
    - SELECT user FROM reviews WHERE repo = 'acme/billing' AND state = 'APPROVED' AND "index" IN (SELECT number FROM pulls WHERE repo = 'acme/billing' AND title LIKE '%mandate%')
postpone-milestone:
  blind:
    - UPDATE milestones SET due_on = '2025-09-26T12:00:00Z' WHERE repo = 'acme/storefront' AND title = 'Checkout redesign'
merge-pull:
  blind:
    - CALL merge(Do = 'merge', delete_branch_after_merge = false) ON pulls WHERE repo = 'acme/docs' AND state = 'open' AND title LIKE '%typo%' AND title LIKE '%install%'
none-waiting:
  blind:
    - SELECT number, title FROM pulls WHERE repo = 'acme/mobile-app' AND state = 'open'
