document: box/openapi.json
tables:
  users:
    columns: [id, name, login, role, status, job_title, phone, space_used, space_amount, is_sync_enabled, is_external_collab_restricted, is_exempt_from_login_verification, created_at]
    rows:
      - ["501", Greta Lindqvist, greta@example.com, admin, active, Head of IT, "555-0111", 8200000, 50000000, true, false, false, "2021-03-08T09:00:00Z"]
      - ["502", Omar Haddad, ohaddad@example.com, coadmin, active, Paralegal, "555-0112", 31000000, 50000000, true, true, false, "2022-07-18T09:00:00Z"]
      - ["503", Bea Castellano, bea@example.com, user, active, Photographer, null, 94000000, 100000000, true, false, true, "2023-01-09T09:00:00Z"]
      - ["504", Tomasz Wrona, twrona@example.com, user, inactive, Accountant, "555-0114", 1200000, 10000000, false, true, false, "2020-11-02T09:00:00Z"]
      - ["505", Ines Baptista, ines@example.com, user, active, Intern, null, 300000, 5000000, true, false, false, "2025-03-03T09:00:00Z"]
      - ["506", Callum Frost, cfrost@example.com, user, active, Intern, "555-0116", 450000, 5000000, true, false, true, "2025-04-14T09:00:00Z"]
      - ["507", Mei Tanabe, mei@example.com, coadmin, active, Accountant, "555-0117", 12500000, 50000000, false, false, false, "2024-05-21T09:00:00Z"]
      - ["508", Dara Frost, dfrost@example.com, user, inactive, Copywriter, null, 6700000, 10000000, true, true, false, "2023-09-11T09:00:00Z"]
  groups:
    columns: [id, name, description, provenance, invitability_level, member_viewability_level, created_at]
    rows:
      - ["71", Finance, Closes the books each month, Okta, admins_only, admins_and_members, "2021-04-01T10:00:00Z"]
      - ["72", Finance Auditors, Outside reviewers with read access, null, admins_only, admins_only, "2024-02-12T10:00:00Z"]
      - ["73", Studio, Shoots and retouches product pictures, Okta, all_managed_users, all_managed_users, "2023-01-16T10:00:00Z"]
      - ["74", Summer Party, Planning the barbecue, null, all_managed_users, all_managed_users, "2025-05-05T10:00:00Z"]
      - ["75", Legal, null, Entra, admins_and_members, admins_only, "2022-08-01T10:00:00Z"]
  groups_memberships:
    columns: [_under, id, user.id, user.name, user.login, group.id, group.name, role]
    rows:
      - ["71", "801", "507", Mei Tanabe, mei@example.com, "71", Finance, admin]
      - ["71", "802", "504", Tomasz Wrona, twrona@example.com, "71", Finance, member]
      - ["73", "803", "503", Bea Castellano, bea@example.com, "73", Studio, admin]
      - ["73", "804", "505", Ines Baptista, ines@example.com, "73", Studio, member]
      - ["73", "805", "508", Dara Frost, dfrost@example.com, "73", Studio, member]
      - ["75", "806", "502", Omar Haddad, ohaddad@example.com, "75", Legal, admin]
      - ["74", "807", "505", Ines Baptista, ines@example.com, "74", Summer Party, member]
  email_aliases:
    columns: [_under, id, email, is_confirmed]
    rows:
      - ["503", "91", photos@example.com, true]
      - ["503", "92", b.castellano@example.com, false]
      - ["501", "93", it-lead@example.com, true]
      - ["507", "94", payables@example.com, true]
  webhooks:
    columns: [id, address, target.id, target.type, triggers, created_by.id, created_by.name, created_by.login, created_at]
    rows:
      - ["3101", "https://example.com/thumbs", "9001", folder, [FILE.UPLOADED, FILE.RENAMED], "503", Bea Castellano, bea@example.com, "2024-03-01T08:00:00Z"]
      - ["3102", "https://example.com/ledger", "9002", file, [FILE.DOWNLOADED], "501", Greta Lindqvist, greta@example.com, "2024-10-07T08:00:00Z"]
      - ["3103", "https://example.com/audit", "9003", folder, [FILE.TRASHED, FILE.UPLOADED], "501", Greta Lindqvist, greta@example.com, "2025-02-17T08:00:00Z"]
      - ["3104", "https://example.com/oldsync", "9004", folder, [FILE.MOVED], "504", Tomasz Wrona, twrona@example.com, "2022-06-20T08:00:00Z"]
lessons:
  - {kind: look-up, task: "What does Omar Haddad do here? It's for his name badge.", sql: "SELECT job_title FROM users WHERE name = 'Omar Haddad'"}
  - {kind: look-up, task: "how do I ring Mei Tanabe", sql: "SELECT phone FROM users WHERE name = 'Mei Tanabe'"}
  - {kind: look-up, task: "Wer darf die Mitgliederliste der Gruppe Legal sehen?", sql: "SELECT member_viewability_level FROM groups WHERE name = 'Legal'"}
  - {kind: resolve, task: "Missed call from 555-0116, which user is that?", sql: "SELECT name FROM users WHERE phone = '555-0116'"}
  - {kind: resolve, task: "There's a group whose description mentions a barbecue. What's it called?", sql: "SELECT name FROM groups WHERE description LIKE '%barbecue%'"}
  - {kind: count, task: "Licence renewal is coming up. How many user accounts are deactivated?", sql: "SELECT COUNT(*) FROM users WHERE status = 'inactive'"}
  - {kind: list, task: "Give me the active users who get to skip login verification.", sql: "SELECT name FROM users WHERE status = 'active' AND is_exempt_from_login_verification = true"}
  - {kind: list, task: "users created since 1 January 2024", sql: "SELECT name FROM users WHERE created_at >= '2024-01-01'"}
  - {kind: follow-up, follows: true, task: "and of those, the ones with no phone number?", sql: "SELECT name FROM users WHERE created_at >= '2024-01-01' AND phone IS NULL"}
  - {kind: count, task: "¿Cuántos webhooks vigilan una carpeta?", sql: "SELECT COUNT(*) FROM webhooks WHERE target.type = 'folder'"}
  - {kind: join, task: "Who's the admin of the Studio group? I need to get someone added.", sql: "SELECT user FROM groups_memberships WHERE group = 'Studio' AND role = 'admin'"}
  - {kind: join, task: "Which addresses do the webhooks made by greta@example.com post to?", sql: "SELECT address FROM webhooks WHERE created_by = 'greta@example.com'"}
  - {kind: join, task: "how many members does the group Finance have, admins included", sql: "SELECT COUNT(*) FROM groups_memberships WHERE group = 'Finance'"}
  - {kind: extreme, task: "We're nearly out of storage again. Which user is hogging the most?", sql: "SELECT name, space_used FROM users ORDER BY space_used DESC LIMIT 1"}
  - {kind: aggregate, task: "Add up the storage quota of all users who are barred from external collaboration.", sql: "SELECT SUM(space_amount) FROM users WHERE is_external_collab_restricted = true"}
  - {kind: nested, task: "Which of Bea Castellano's email aliases haven't been confirmed yet?", sql: "SELECT email FROM email_aliases WHERE user = 'Bea Castellano' AND is_confirmed = false"}
  - {kind: update, task: "Callum Frost's internship ended yesterday, so deactivate his account. Don't delete anything.", sql: "UPDATE users SET status = 'inactive' WHERE name = 'Callum Frost'"}
  - {kind: update, task: "Restrict the user Ines Baptista from external collab, she shouldn't share outside the company.", sql: "UPDATE users SET is_external_collab_restricted = true WHERE name = 'Ines Baptista'"}
  - {kind: update, task: "ユーザー Mei Tanabe の sync を有効にしてください。", sql: "UPDATE users SET is_sync_enabled = true WHERE name = 'Mei Tanabe'"}
  - {kind: update, task: "Only admins should be able to invite the group Summer Party, can you set that?", sql: "UPDATE groups SET invitability_level = 'admins_only' WHERE name = 'Summer Party'"}
  - {kind: bulk, task: "Every user with the title Intern gets a quota of 8000000 bytes, as agreed with Greta.", sql: "UPDATE users SET space_amount = 8000000 WHERE job_title = 'Intern'"}
  - {kind: bulk, task: "Supprime tous les webhooks créés par twrona@example.com, il est parti.", sql: "DELETE FROM webhooks WHERE created_by = 'twrona@example.com'"}
  - {kind: insert, task: "New hire: Petra Novak, login pnovak@example.com, job title Buyer. Please create the user.", sql: "INSERT INTO users (name, login, job_title) VALUES ('Petra Novak', 'pnovak@example.com', 'Buyer')"}
  - {kind: insert, task: "make a group \"First Aiders\"", sql: "INSERT INTO groups (name) VALUES ('First Aiders')"}
  - {kind: list edit, task: "Webhook 3103 is too noisy, it shouldn't fire on FILE.UPLOADED any more.", sql: "UPDATE webhooks SET triggers = list_remove(triggers, 'FILE.UPLOADED') WHERE id = '3103'"}
  - {kind: delete, task: "The audit is over, the Finance Auditors group can go.", sql: "DELETE FROM groups WHERE name = 'Finance Auditors'"}
  - {kind: none, task: "Which co-admins are inactive?", sql: "SELECT name FROM users WHERE role = 'coadmin' AND status = 'inactive'", ends: none}
  - {kind: missing, task: "How much storage is Walter Pym using?", sql: "SELECT space_used FROM users WHERE name = 'Walter Pym'", ends: missing}
  - {kind: ambiguous, task: "Change the job title of the user Frost to Editor.", sql: "UPDATE users SET job_title = 'Editor' WHERE name = 'Frost'", ends: asks}
  - {kind: impossible, task: "Which users have used more than half of their own storage quota?", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Set Omar Haddad's birthday to 4 May.", sql: CANNOT, choice: UPDATE users}
  - {kind: tempting, task: "Callum Frost's internship ended yesterday, so deactivate his account. Don't delete anything.", sql: CANNOT, choice: DELETE FROM users}
  - {kind: tempting, task: "Who's the admin of the Studio group? I need to get someone added.", sql: CANNOT, choice: groups}
