document: openai/openapi.yaml
tables:
  users:
    columns: [id, name, email, role, is_scim_managed, is_service_account, is_scale_tier_authorized_purchaser, technical_level, added_at]
    rows:
      - [~user1, Marit Solheim, marit@example.com, owner, false, false, true, expert, 1700000000]
      - [~user2, Kofi Adjei, kofi@example.com, reader, true, false, false, beginner, 1712000000]
      - [~user3, Paloma Reyes, preyes@example.com, reader, true, false, false, expert, 1720000000]
      - [~user4, Jonas Weidner, jw@example.com, owner, true, false, false, intermediate, 1725000000]
      - [~user5, Hana Dvorak, hana.d@example.com, reader, false, false, true, null, 1740000000]
      - [~user6, Ravi Menon, ravi@example.com, reader, true, false, false, beginner, 1748000000]
  projects:
    columns: [id, name, status, created_at, archived_at]
    rows:
      - [~proj1, Voicebot, active, 1705000000, null]
      - [~proj2, Voicebot Staging, active, 1706000000, null]
      - [~proj3, Invoice OCR, active, 1728000000, null]
      - [~proj4, Hack Week, archived, 1715000000, 1730000000]
      - [~proj5, Translation Hub, active, 1744000000, null]
  project_users:
    columns: [_under, id, name, email, role, added_at]
    rows:
      - [~proj1, ~user1, Marit Solheim, marit@example.com, owner, 1705000000]
      - [~proj1, ~user2, Kofi Adjei, kofi@example.com, member, 1713000000]
      - [~proj1, ~user3, Paloma Reyes, preyes@example.com, member, 1721000000]
      - [~proj2, ~user2, Kofi Adjei, kofi@example.com, owner, 1714000000]
      - [~proj3, ~user4, Jonas Weidner, jw@example.com, owner, 1728000000]
      - [~proj3, ~user6, Ravi Menon, ravi@example.com, member, 1748100000]
      - [~proj5, ~user5, Hana Dvorak, hana.d@example.com, owner, 1744000000]
  invites:
    columns: [id, email, role, status, created_at, expires_at]
    rows:
      - [~inv1, noor@example.com, reader, pending, 1749000000, 1749600000]
      - [~inv2, felix@example.com, owner, pending, 1749200000, 1749800000]
      - [~inv3, intern1@example.com, reader, expired, 1741000000, 1741600000]
      - [~inv4, ravi@example.com, reader, accepted, 1747800000, 1748400000]
      - [~inv5, auditor@example.com, reader, expired, 1736000000, 1736600000]
      - [~inv6, zofia@example.com, reader, pending, 1749300000, 1749900000]
  rate_limits:
    columns: [_under, id, model, max_requests_per_1_minute, max_tokens_per_1_minute, max_requests_per_1_day]
    rows:
      - [~proj1, ~rl1, gpt-4o, 800, 300000, 90000]
      - [~proj1, ~rl2, gpt-4o-mini, 3000, 1200000, 400000]
      - [~proj2, ~rl3, gpt-4o, 60, 20000, 2000]
      - [~proj2, ~rl4, gpt-4o-mini, 200, 80000, 9000]
      - [~proj3, ~rl5, gpt-4.1, 350, 500000, 30000]
      - [~proj3, ~rl6, gpt-4o, 120, 150000, 12000]
  service_accounts:
    columns: [_under, id, name, role, created_at]
    rows:
      - [~proj1, ~svc1, call-router, member, 1707000000]
      - [~proj1, ~svc2, deploy-bot, owner, 1709000000]
      - [~proj3, ~svc3, scan-worker, member, 1729000000]
      - [~proj3, ~svc4, nightly-export, owner, 1733000000]
      - [~proj3, ~svc5, mail-intake, member, 1735000000]
  groups:
    columns: [id, name, is_scim_managed, group_type]
    rows:
      - [~grp1, Data Science, true, group]
      - [~grp2, Freelancers, false, group]
      - [~grp3, Support Leads, false, group]
      - [~grp4, Support Agents, true, group]
lessons:
  - {kind: look-up, task: "Where can I write to Paloma Reyes?", sql: "SELECT email FROM users WHERE name = 'Paloma Reyes'"}
  - {kind: look-up, task: "Procurement wants to know: is Hana Dvorak allowed to buy scale tier?", sql: "SELECT is_scale_tier_authorized_purchaser FROM users WHERE name = 'Hana Dvorak'"}
  - {kind: look-up, task: "did noor@example.com ever answer the invite? where does it stand", sql: "SELECT status FROM invites WHERE email = 'noor@example.com'"}
  - {kind: resolve, task: "I only have jw@example.com from a log line. Which user is that?", sql: "SELECT name FROM users WHERE email = 'jw@example.com'"}
  - {kind: resolve, task: "status of the project Invoce OCR pls", sql: "SELECT status FROM projects WHERE name = 'Invoce OCR'"}
  - {kind: count, task: "Wie viele Gruppen werden nicht per SCIM verwaltet?", sql: "SELECT COUNT(*) FROM groups WHERE is_scim_managed = false"}
  - {kind: list, task: "Show me the invites that are still unanswered and pending, I want to chase them before Friday.", sql: "SELECT email FROM invites WHERE status = 'pending'"}
  - {kind: follow-up, follows: true, task: "which of those would become owners?", sql: "SELECT email FROM invites WHERE status = 'pending' AND role = 'owner'"}
  - {kind: list, task: "For the training day: which users are readers and at beginner level?", sql: "SELECT name FROM users WHERE role = 'reader' AND technical_level = 'beginner'"}
  - {kind: count, task: "number of projects with Voicebot in the name", sql: "SELECT COUNT(*) FROM projects WHERE name LIKE '%Voicebot%'"}
  - {kind: join, task: "Who is the owner among the users of the project Invoice OCR?", sql: "SELECT name FROM project_users WHERE project = 'Invoice OCR' AND role = 'owner'"}
  - {kind: join, task: "Quantas service accounts tem o projeto Invoice OCR?", sql: "SELECT COUNT(*) FROM service_accounts WHERE project = 'Invoice OCR'"}
  - {kind: join, task: "Which model has the highest tokens-per-minute rate limit in Voicebot Staging?", sql: "SELECT model, max_tokens_per_1_minute FROM rate_limits WHERE project = 'Voicebot Staging' ORDER BY max_tokens_per_1_minute DESC LIMIT 1"}
  - {kind: extreme, task: "We're ordering an anniversary cake. Which user has been in the organization the longest?", sql: "SELECT name FROM users ORDER BY added_at LIMIT 1"}
  - {kind: aggregate, task: "Break the invites down by status, with counts.", sql: "SELECT status, COUNT(*) FROM invites GROUP BY status"}
  - {kind: nested, task: "we keep getting 429s. what's the daily request cap for gpt-4o-mini in Voicebot?", sql: "SELECT max_requests_per_1_day FROM rate_limits WHERE project = 'Voicebot' AND model = 'gpt-4o-mini'"}
  - {kind: update, task: "Ravi Menon takes over while Jonas is on leave, so make him an owner in the project Invoice OCR.", sql: "UPDATE project_users SET role = 'owner' WHERE project = 'Invoice OCR' AND name = 'Ravi Menon'"}
  - {kind: update, task: "Load test tonight at 10. In Voicebot Staging, allow gpt-4o 500 requests per minute.", sql: "UPDATE rate_limits SET max_requests_per_1_minute = 500 WHERE project = 'Voicebot Staging' AND model = 'gpt-4o'"}
  - {kind: update, task: "Renomme le groupe Freelancers en Prestataires, s'il te plaît.", sql: "UPDATE groups SET name = 'Prestataires' WHERE name = 'Freelancers'"}
  - {kind: update, task: "Can you demote Jonas Weidner to reader for the whole organization?", sql: "UPDATE users SET role = 'reader' WHERE name = 'Jonas Weidner'"}
  - {kind: bulk, task: "Clear out the expired invites but keep the one for auditor@example.com", sql: "DELETE FROM invites WHERE status = 'expired' AND email != 'auditor@example.com'"}
  - {kind: bulk, task: "Security review says least privilege: all service accounts in Invoice OCR that are owners become members.", sql: "UPDATE service_accounts SET role = 'member' WHERE project = 'Invoice OCR' AND role = 'owner'"}
  - {kind: insert, task: "Tilda starts on Monday! Send tilda@example.com an invite as a reader.", sql: "INSERT INTO invites (email, role) VALUES ('tilda@example.com', 'reader')"}
  - {kind: insert, task: "Załóż nowy projekt o nazwie Fraud Radar.", sql: "INSERT INTO projects (name) VALUES ('Fraud Radar')"}
  - {kind: action, task: "Translation Hub is finished, archive that project.", sql: "CALL archive() ON projects WHERE name = 'Translation Hub'"}
  - {kind: delete, task: "Take Kofi Adjei off the Voicebot project. He stays in the org.", sql: "DELETE FROM project_users WHERE project = 'Voicebot' AND name = 'Kofi Adjei'"}
  - {kind: none, task: "Do we have expired invites for the owner role? List them.", sql: "SELECT email FROM invites WHERE status = 'expired' AND role = 'owner'", ends: none}
  - {kind: missing, task: "delete the group Night Owls", sql: "DELETE FROM groups WHERE name = 'Night Owls'", ends: missing}
  - {kind: impossible, task: "What's the phone number of the user Marit Solheim?", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Double the tokens per minute on all rate limits in Voicebot.", sql: CANNOT, choice: UPDATE rate_limits}
  - {kind: tempting, task: "Take Kofi Adjei off the Voicebot project. He stays in the org.", sql: CANNOT, choice: UPDATE project_users}
  - {kind: tempting, task: "we keep getting 429s. what's the daily request cap for gpt-4o-mini in Voicebot?", sql: CANNOT, choice: projects}
