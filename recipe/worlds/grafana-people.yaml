document: grafana/api-merged.json
tables:
  orgs:
    columns: [id, name, address.city, address.country, address.zipCode]
    rows:
      - [1, Harbour Freight, Rotterdam, Netherlands, "3011"]
      - [2, Harbour Freight Labs, Ghent, Belgium, "9000"]
      - [3, Orchard Retail, Lyon, France, "69002"]
      - [4, Trial Space, null, null, null]
  users:
    columns: [id, login, name, email, isDisabled, isGrafanaAdmin, theme, lastSeenAt, orgId]
    rows:
      - [11, mvisser, Maud Visser, maud@example.com, false, true, dark, "2025-06-10T08:12:00Z", 1]
      - [12, kadeyemi, Kunle Adeyemi, kunle@example.com, false, false, light, "2025-06-02T14:40:00Z", 1]
      - [13, rsolano, Rita Solano, rita@example.com, true, false, dark, "2024-11-19T09:00:00Z", 1]
      - [14, plindqvist, Per Lindqvist, per.l@example.com, false, false, dark, "2025-01-22T16:05:00Z", 2]
      - [15, elindqvist, Ebba Lindqvist, ebba@example.com, false, true, light, "2025-05-28T07:30:00Z", 3]
      - [16, hokada, Hana Okada, hana@example.com, true, false, light, "2024-08-03T11:11:00Z", 3]
  org_users:
    columns: [userId, login, name, email, role, isDisabled, lastSeenAt, orgId]
    rows:
      - [11, mvisser, Maud Visser, maud@example.com, Admin, false, "2025-06-10T08:12:00Z", 1]
      - [12, kadeyemi, Kunle Adeyemi, kunle@example.com, Viewer, false, "2025-06-02T14:40:00Z", 1]
      - [13, rsolano, Rita Solano, rita@example.com, Editor, true, "2024-11-19T09:00:00Z", 1]
      - [14, plindqvist, Per Lindqvist, per.l@example.com, Editor, false, "2025-01-22T16:05:00Z", 1]
      - [15, elindqvist, Ebba Lindqvist, ebba@example.com, Editor, false, "2025-05-28T07:30:00Z", 1]
  teams:
    columns: [id, name, email, memberCount, orgId]
    rows:
      - [21, Platform, platform@example.com, 3, 1]
      - [22, Platform Legacy, null, 0, 1]
      - [23, Night Watch, pager@example.com, 2, 1]
      - [24, Pricing, numbers@example.com, 1, 3]
      - [25, Summer Interns, null, 0, 2]
  members:
    columns: [_under, userId, login, name, email, teamId, permission]
    rows:
      - [21, 11, mvisser, Maud Visser, maud@example.com, 21, 4]
      - [21, 12, kadeyemi, Kunle Adeyemi, kunle@example.com, 21, 0]
      - [21, 13, rsolano, Rita Solano, rita@example.com, 21, 0]
      - [23, 12, kadeyemi, Kunle Adeyemi, kunle@example.com, 23, 4]
      - [23, 14, plindqvist, Per Lindqvist, per.l@example.com, 23, 0]
      - [24, 15, elindqvist, Ebba Lindqvist, ebba@example.com, 24, 4]
  serviceaccounts:
    columns: [id, name, login, role, isDisabled, isExternal, tokens, orgId]
    rows:
      - [31, deploy-bot, sa-deploy-bot, Editor, false, false, 3, 1]
      - [32, deploy-bot-old, sa-deploy-bot-old, Admin, true, false, 0, 1]
      - [33, lobby-screen, sa-lobby-screen, Viewer, false, false, 1, 3]
      - [34, backup-runner, sa-backup-runner, Admin, false, false, 1, 1]
      - [35, chat-bridge, sa-chat-bridge, Viewer, true, true, 0, 2]
      - [36, cost-exporter, sa-cost-exporter, Editor, false, true, 0, 2]
  tokens:
    columns: [_under, id, name, created, expiration, lastUsedAt, hasExpired, isRevoked]
    rows:
      - [31, 41, winter-build, "2024-01-08T10:00:00Z", "2024-07-08T10:00:00Z", "2024-07-01T10:00:00Z", true, false]
      - [31, 42, release-lane, "2025-02-11T10:00:00Z", "2028-02-11T10:00:00Z", "2025-06-09T10:00:00Z", false, false]
      - [31, 43, laptop-trial, "2025-03-05T10:00:00Z", null, null, false, true]
      - [33, 44, reception-tv, "2024-09-17T10:00:00Z", null, "2025-06-10T06:00:00Z", false, false]
      - [34, 45, nightly-dump, "2024-04-02T10:00:00Z", "2025-04-02T10:00:00Z", "2025-04-01T02:00:00Z", true, false]
lessons:
  - {kind: look-up, task: "I have a parcel to send out today. What's the postcode of the Orchard Retail org?", sql: "SELECT address.zipCode FROM orgs WHERE name = 'Orchard Retail'"}
  - {kind: look-up, task: "how big is the Night Watch team", sql: "SELECT memberCount FROM teams WHERE name = 'Night Watch'"}
  - {kind: look-up, task: "Wann war Hana Okada zuletzt online?", sql: "SELECT lastSeenAt FROM users WHERE name = 'Hana Okada'"}
  - {kind: resolve, task: "Got a bounce from numbers@example.com, which team is behind that address?", sql: "SELECT name FROM teams WHERE email = 'numbers@example.com'"}
  - {kind: resolve, task: "what role does the service account lobby-scren have", sql: "SELECT role FROM serviceaccounts WHERE name = 'lobby-scren'"}
  - {kind: count, task: "For the licence renewal: how many users are deactivated? Just the number please.", sql: "SELECT COUNT(*) FROM users WHERE isDisabled = true"}
  - {kind: list, task: "Give me the service accounts that are still switched on and aren't mere Viewers.", sql: "SELECT name FROM serviceaccounts WHERE isDisabled = false AND role != 'Viewer'"}
  - {kind: follow-up, follows: true, task: "which of those are external?", sql: "SELECT name FROM serviceaccounts WHERE isDisabled = false AND role != 'Viewer' AND isExternal = true"}
  - {kind: list, task: "Which users haven't been around since before 1 February 2025? The admins want to tidy up.", sql: "SELECT name FROM users WHERE lastSeenAt < '2025-02-01'"}
  - {kind: list, task: "Quelles orgs n'ont pas de pays renseigné ?", sql: "SELECT name FROM orgs WHERE address.country IS NULL"}
  - {kind: join, task: "Which organisation has the most teams?", sql: "SELECT org, COUNT(*) FROM teams GROUP BY org ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Which org does the Pricing team belong to? I might visit them.", sql: "SELECT org FROM teams WHERE name = 'Pricing'"}
  - {kind: join, task: "service accounts of Harbour Freight Labs, names only", sql: "SELECT name FROM serviceaccounts WHERE org = 'Harbour Freight Labs'"}
  - {kind: aggregate, task: "Add up the tokens held by all service accounts with the Editor role, security is asking again.", sql: "SELECT SUM(tokens) FROM serviceaccounts WHERE role = 'Editor'"}
  - {kind: extreme, task: "Which of sa-deploy-bot's tokens was used most recently?", sql: "SELECT name FROM tokens WHERE serviceaccount = 'sa-deploy-bot' ORDER BY lastUsedAt DESC LIMIT 1"}
  - {kind: nested, task: "I'm ordering pizza for the retro. Who are the members of Platform?", sql: "SELECT name FROM members WHERE team = 'Platform'"}
  - {kind: update, task: "Maud Visser says the dark screen hurts her eyes, could you put her on the light theme?", sql: "UPDATE users SET theme = 'light' WHERE name = 'Maud Visser'"}
  - {kind: update, task: "Disable the backup-runner service account for now. We'll need it again after the migration.", sql: "UPDATE serviceaccounts SET isDisabled = true WHERE name = 'backup-runner'"}
  - {kind: tempting, task: "Disable the backup-runner service account for now. We'll need it again after the migration.", sql: CANNOT, choice: DELETE FROM serviceaccounts}
  - {kind: update, task: "Kunle Adeyemi passed the training, so promote him to Editor in the org.", sql: "UPDATE org_users SET role = 'Editor' WHERE name = 'Kunle Adeyemi'"}
  - {kind: update, task: "La org Trial Space pasa a llamarse Meadow Foods.", sql: "UPDATE orgs SET name = 'Meadow Foods' WHERE name = 'Trial Space'"}
  - {kind: bulk, task: "Spring clean! Bin every team that has zero members.", sql: "DELETE FROM teams WHERE memberCount = 0"}
  - {kind: bulk, task: "Downgrade all Admin service accounts to Viewer, except backup-runner", sql: "UPDATE serviceaccounts SET role = 'Viewer' WHERE role = 'Admin' AND name != 'backup-runner'"}
  - {kind: insert, task: "We need a new team, Data Quality, reachable at dq@example.com. I'll add people later.", sql: "INSERT INTO teams (email, name) VALUES ('dq@example.com', 'Data Quality')"}
  - {kind: insert, task: "Maak een service account aan met de naam canteen-display en de rol Viewer.", sql: "INSERT INTO serviceaccounts (name, role) VALUES ('canteen-display', 'Viewer')"}
  - {kind: delete, task: "per.l@example.com doesn't do on-call any more, take him off the Night Watch members.", sql: "DELETE FROM members WHERE team = 'Night Watch' AND email = 'per.l@example.com'"}
  - {kind: tempting, task: "per.l@example.com doesn't do on-call any more, take him off the Night Watch members.", sql: CANNOT, choice: INSERT INTO members}
  - {kind: none, task: "Any external service accounts with Admin rights?", sql: "SELECT name FROM serviceaccounts WHERE isExternal = true AND role = 'Admin'", ends: none}
  - {kind: missing, task: "What's the contact address of the team Mobile Apps?", sql: "SELECT email FROM teams WHERE name = 'Mobile Apps'", ends: missing}
  - {kind: impossible, task: "What's the job title of the user Rita Solano?", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Give the Pricing team a monthly budget of 400 euros.", sql: CANNOT, choice: UPDATE teams}
