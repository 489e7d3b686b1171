document: grafana/api-merged.json
tables:
  datasources:
    columns: [id, name, type, url, database, user, isDefault, readOnly, basicAuth]
    rows:
      - [1, Fleet Metrics, prometheus, "https://metrics.example.com", null, null, true, false, true]
      - [2, Fleet Metrics Archive, prometheus, "https://cold.example.com", null, null, false, true, false]
      - [3, Till Logs, loki, "https://logs.example.com", null, null, false, false, true]
      - [4, Orders Replica, postgres, "pg2.example.com:5432", shop_orders, reader, false, false, false]
      - [5, Stock Ledger, mysql, "sql7.example.com:3306", stockroom, dash_ro, false, true, false]
      - [6, Greenhouse Sensors, influxdb, "https://flux.example.com", climate, grower, false, false, false]
  folders:
    columns: [id, uid, title, parentUid, createdBy, updatedBy, created]
    rows:
      - [11, fo-infra, Infrastructure, null, ijansen, tbello, "2023-03-06T09:00:00Z"]
      - [12, fo-shop, Webshop, null, tbello, tbello, "2023-11-20T09:00:00Z"]
      - [13, fo-pay, Payments, fo-shop, cmoreau, ijansen, "2024-05-14T09:00:00Z"]
      - [14, fo-old, Webshop Legacy, null, ijansen, cmoreau, "2022-01-17T09:00:00Z"]
      - [15, fo-play, Playground, null, cmoreau, cmoreau, "2025-02-03T09:00:00Z"]
  alert_rules:
    columns: [id, uid, title, folderUID, ruleGroup, isPaused, noDataState, execErrState, notification_settings.receiver, updated, condition, for, data, orgID]
    rows:
      - [21, ru-a, Disk nearly full, fo-infra, hosts, false, Alerting, Error, ops-pager, "2025-04-02T10:00:00Z", A, 300, [{refId: A}], 1]
      - [22, ru-b, Clock drift, fo-infra, hosts, true, OK, OK, ops-mail, "2024-09-12T10:00:00Z", A, 300, [{refId: A}], 1]
      - [23, ru-c, Certificate running out, fo-infra, edge, false, NoData, Error, ops-mail, "2025-01-27T10:00:00Z", A, 300, [{refId: A}], 1]
      - [24, ru-d, Slow basket, fo-shop, storefront, false, NoData, Alerting, shop-chat, "2025-05-30T10:00:00Z", A, 300, [{refId: A}], 1]
      - [25, ru-e, Card declines, fo-pay, money, false, Alerting, Alerting, ops-pager, "2025-03-18T10:00:00Z", A, 300, [{refId: A}], 1]
      - [26, ru-f, Refund backlog, fo-pay, money, true, OK, Error, shop-chat, "2024-12-05T10:00:00Z", A, 300, [{refId: A}], 1]
      - [27, ru-g, Old search errors, fo-old, storefront, true, NoData, OK, shop-chat, "2023-06-21T10:00:00Z", A, 300, [{refId: A}], 1]
  reports:
    columns: [id, name, recipients, replyTo, state, schedule.frequency, formats, enableCsv, enableDashboardUrl, message]
    rows:
      - [31, Board Pack, board@example.com, office@example.com, scheduled, monthly, [pdf], false, false, Figures for the directors]
      - [32, Uptime Digest, ops@example.com, null, scheduled, weekly, [pdf, image], false, true, Outages and near misses]
      - [33, Till Takings, stores@example.com, finance@example.com, scheduled, daily, [csv], true, true, Cash per branch]
      - [34, Carbon Tally, green@example.com, null, draft, monthly, [pdf, csv], true, false, Electricity used by the cold rooms]
      - [35, Winter Campaign, promo@example.com, office@example.com, expired, daily, [image], false, true, Voucher uptake]
      - [36, Courier Delays, depot@example.com, null, paused, weekly, [pdf], false, true, Late parcels by region]
  annotations:
    columns: [id, text, tags, login, email, panelId]
    rows:
      - [501, Rolled out basket rewrite, [release, shop], tbello, tbello@example.com, 2]
      - [502, Power cut in hall B, [outage], ijansen, ijansen@example.com, 4]
      - [503, Card provider unreachable, [outage, shop], cmoreau, cmoreau@example.com, 2]
      - [504, Swapped the core switch, [maintenance], ijansen, ijansen@example.com, 4]
      - [505, ignore me, [scratch], ijansen, ijansen@example.com, 7]
      - [506, Trying out markers, [scratch], cmoreau, cmoreau@example.com, 7]
lessons:
  - {kind: look-up, task: "Who gets the Till Takings report? A store manager says she never sees it.", sql: "SELECT recipients FROM reports WHERE name = 'Till Takings'"}
  - {kind: look-up, task: "which db does the Greenhouse Sensors data source read from", sql: "SELECT database FROM datasources WHERE name = 'Greenhouse Sensors'"}
  - {kind: look-up, task: "Chi ha creato il folder Playground?", sql: "SELECT createdBy FROM folders WHERE title = 'Playground'"}
  - {kind: resolve, task: "The firewall log shows sql7.example.com:3306. Which data source is that?", sql: "SELECT name FROM datasources WHERE url = 'sql7.example.com:3306'"}
  - {kind: resolve, task: "How often does the report about late parcels go out?", sql: "SELECT schedule.frequency FROM reports WHERE message LIKE '%late parcels%'"}
  - {kind: count, task: "Number of monthly reports that come as pdf, please. It's for Thursday's review.", sql: "SELECT COUNT(*) FROM reports WHERE schedule.frequency = 'monthly' AND formats = 'pdf'"}
  - {kind: list, task: "Show the reports where nobody filled in a reply-to", sql: "SELECT name FROM reports WHERE replyTo IS NULL"}
  - {kind: list, task: "What alert rules notify shop-chat?", sql: "SELECT title FROM alert_rules WHERE notification_settings.receiver = 'shop-chat'"}
  - {kind: follow-up, follows: true, task: "leave out the paused ones", sql: "SELECT title FROM alert_rules WHERE notification_settings.receiver = 'shop-chat' AND isPaused = false"}
  - {kind: count, task: "Ile źródeł danych (datasources) jest tylko do odczytu?", sql: "SELECT COUNT(*) FROM datasources WHERE readOnly = true"}
  - {kind: list, task: "Audit prep: alert rules last changed before 1 January 2025 that aren't in the hosts group.", sql: "SELECT title FROM alert_rules WHERE updated < '2025-01-01' AND ruleGroup != 'hosts'"}
  - {kind: join, task: "Which contact point has the most alert rules pointing at it?", sql: "SELECT notification_settings.receiver, COUNT(*) FROM alert_rules GROUP BY notification_settings.receiver ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "How many alert rules live in the folder fo-pay?", sql: "SELECT COUNT(*) FROM alert_rules WHERE folderUID = 'fo-pay'"}
  - {kind: aggregate, task: "just curious, what's the tag we use most on annotations?", sql: "SELECT tags, COUNT(*) FROM annotations GROUP BY tags ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "Name our two oldest folders.", sql: "SELECT title FROM folders ORDER BY created LIMIT 2"}
  - {kind: nested, task: "I'm writing the post-mortem. What do the annotations tagged outage say?", sql: "SELECT text FROM annotations WHERE tags = 'outage'"}
  - {kind: update, task: "Slow basket keeps firing during the load test. Put that rule on hold, and don't touch the rest.", sql: "UPDATE alert_rules SET isPaused = true WHERE title = 'Slow basket'"}
  - {kind: tempting, task: "Slow basket keeps firing during the load test. Put that rule on hold, and don't touch the rest.", sql: CANNOT, choice: DELETE FROM alert_rules}
  - {kind: update, task: "New panels should use Orders Replica unless told otherwise, so make it the default data source.", sql: "UPDATE datasources SET isDefault = true WHERE name = 'Orders Replica'"}
  - {kind: update, task: "Der Report Uptime Digest soll keinen Link zum Dashboard mehr enthalten.", sql: "UPDATE reports SET enableDashboardUrl = false WHERE name = 'Uptime Digest'"}
  - {kind: update, task: "Could the Webshop Legacy folder be called Attic instead?", sql: "UPDATE folders SET title = 'Attic' WHERE title = 'Webshop Legacy'"}
  - {kind: bulk, task: "office@example.com is being shut down. Any report with that reply-to should have desk@example.com from now on.", sql: "UPDATE reports SET replyTo = 'desk@example.com' WHERE replyTo = 'office@example.com'"}
  - {kind: bulk, task: "wipe the annotations tagged scratch, but keep cmoreau's", sql: "DELETE FROM annotations WHERE tags = 'scratch' AND login != 'cmoreau'"}
  - {kind: insert, task: "Hook up a loki data source named Depot Logs at https://depot.example.com, thanks!", sql: "INSERT INTO datasources (name, type, url) VALUES ('Depot Logs', 'loki', 'https://depot.example.com')"}
  - {kind: insert, task: "Crie uma pasta (folder) chamada Logistics.", sql: "INSERT INTO folders (title) VALUES ('Logistics')"}
  - {kind: list edit, task: "The directors read on their phones, so send Board Pack in image format as well.", sql: "UPDATE reports SET formats = list_add(formats, 'image') WHERE name = 'Board Pack'"}
  - {kind: list edit, task: "Annotation 503 had nothing to do with us. Take the shop tag off it.", sql: "UPDATE annotations SET tags = list_remove(tags, 'shop') WHERE id = 503"}
  - {kind: tempting, task: "Annotation 503 had nothing to do with us. Take the shop tag off it.", sql: CANNOT, choice: DELETE FROM annotations}
  - {kind: delete, task: "Winter Campaign is long over, that report can go.", sql: "DELETE FROM reports WHERE name = 'Winter Campaign'"}
  - {kind: none, task: "Do we have daily reports that are still a draft?", sql: "SELECT name FROM reports WHERE schedule.frequency = 'daily' AND state = 'draft'", ends: none}
  - {kind: missing, task: "When was the alert rule Queue too long last edited?", sql: "SELECT updated FROM alert_rules WHERE title = 'Queue too long'", ends: missing}
  - {kind: impossible, task: "How many people actually opened the Board Pack report?", sql: CANNOT, choice: reports}
  - {kind: impossible, task: "Which folders were last updated by the same person who created them?", sql: CANNOT, choice: folders}
