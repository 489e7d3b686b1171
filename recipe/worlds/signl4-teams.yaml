document: powerplatform/SIGNL4_Mobile_Alerting.swagger.json
tables:
  subscriptions:
    columns: [id, name, country, currency, nextBilling, ownerId, referralEnabled]
    rows:
      - [~s1, Valley Waterworks, AT, EUR, "2025-09-01T00:00:00Z", ~u1, true]
      - [~s2, Lakeside Power, CH, CHF, "2025-07-15T00:00:00Z", ~u4, false]
  teams:
    columns: [id, name, timezone, subscriptionId, memberIds]
    rows:
      - [~pump, Pump Crew, Europe/Vienna, ~s1, [~u1, ~u2, ~u3]]
      - [~lab, Water Lab, Europe/Vienna, ~s1, [~u2]]
      - [~grid, Grid Desk, Europe/Zurich, ~s2, [~u4, ~u5]]
      - [~far, Grid Desk Overseas, Pacific/Auckland, ~s2, []]
  users:
    columns: [id, name, mail, timeZone, isDeactivated, isInvite, remoteActionPinSet, lastSeen, subscriptionId]
    rows:
      - [~u1, Greta Aigner, greta@example.com, Europe/Vienna, false, false, true, "2025-06-10T05:00:00Z", ~s1]
      - [~u2, Milan Horak, mh@example.com, Europe/Prague, false, false, false, "2025-06-04T19:00:00Z", ~s1]
      - [~u3, Jonas Rieder, jonas@example.com, Europe/Vienna, true, false, true, "2024-10-08T11:00:00Z", ~s1]
      - [~u4, Chiara Bassi, chiara@example.com, Europe/Zurich, false, false, true, "2025-05-27T08:00:00Z", ~s2]
      - [~u5, Tane Parata, tane@example.com, Pacific/Auckland, false, false, false, "2025-02-14T22:00:00Z", ~s2]
      - [~u6, Lena Rieder, lena@example.com, Europe/Vienna, false, true, false, null, ~s1]
      - [~u7, Omar Sefu, temp4@example.com, Europe/Zurich, true, false, false, "2025-03-19T13:00:00Z", ~s2]
  memberships:
    columns: [_under, userId, teamId, mailAddress, memberSince]
    rows:
      - [~pump, ~u1, ~pump, greta@example.com, "2022-04-04T09:00:00Z"]
      - [~pump, ~u2, ~pump, mh@example.com, "2024-09-02T09:00:00Z"]
      - [~pump, ~u3, ~pump, jonas@example.com, "2023-01-09T09:00:00Z"]
      - [~lab, ~u2, ~lab, mh@example.com, "2025-02-03T09:00:00Z"]
      - [~grid, ~u4, ~grid, chiara@example.com, "2023-06-12T09:00:00Z"]
      - [~grid, ~u5, ~grid, tane@example.com, "2024-11-18T09:00:00Z"]
  duty_status:
    columns: [_under, userId, teamId, onDuty, onManagerDuty, overdue, lastChange]
    rows:
      - [~u1, ~u1, ~pump, false, true, false, "2025-06-09T06:00:00Z"]
      - [~u2, ~u2, ~pump, true, false, true, "2025-06-08T18:00:00Z"]
      - [~u2, ~u2, ~lab, false, false, false, "2025-05-30T16:00:00Z"]
      - [~u4, ~u4, ~grid, true, false, false, "2025-06-10T06:00:00Z"]
  transactions:
    columns: [transactionId, amount, currency, status, packageCode, created, subscriptionId]
    rows:
      - [~x1, 50, EUR, Paid, TOPUP-S, "2025-01-07T09:00:00Z", ~s1]
      - [~x2, 200, EUR, Paid, TOPUP-L, "2025-03-24T09:00:00Z", ~s1]
      - [~x3, 200, EUR, Declined, TOPUP-L, "2025-05-12T09:00:00Z", ~s1]
      - [~x4, 110, CHF, Paid, TOPUP-M, "2024-12-02T09:00:00Z", ~s2]
      - [~x5, 55, CHF, Pending, TOPUP-S, "2025-06-06T09:00:00Z", ~s2]
  instances:
    columns: [instanceId, customScriptName, customScriptDescription, scriptName, enabled, teamId, lastModified]
    rows:
      - [~i1, Reservoir Ping, Checks that the level gauge answers, Heartbeat, true, ~pump, "2025-02-10T09:00:00Z"]
      - [~i2, Sample Inbox, Reads results sent by the county, Mailbox, true, ~lab, "2024-08-26T09:00:00Z"]
      - [~i3, Substation Ping, null, Heartbeat, false, ~grid, "2025-05-05T09:00:00Z"]
      - [~i4, Storm Feed, Warns of wind and lightning, Weather, true, ~grid, "2025-04-15T09:00:00Z"]
lessons:
  - {kind: look-up, task: "When does the Lakeside Power subscription get charged next? Accounts payable asked.", sql: "SELECT nextBilling FROM subscriptions WHERE name = 'Lakeside Power'"}
  - {kind: look-up, task: "I don't want to ring Tane Parata at 3am. What zone is he in?", sql: "SELECT timeZone FROM users WHERE name = 'Tane Parata'"}
  - {kind: look-up, task: "Hat Milan Horak schon eine PIN für Remote Actions?", sql: "SELECT remoteActionPinSet FROM users WHERE name = 'Milan Horak'"}
  - {kind: resolve, task: "who on earth is the user temp4@example.com", sql: "SELECT name FROM users WHERE mail = 'temp4@example.com'"}
  - {kind: resolve, task: "Is the script instance that warns about lightning switched on?", sql: "SELECT enabled FROM instances WHERE customScriptDescription LIKE '%lightning%'"}
  - {kind: list, task: "Which users have never shown up at all? I'll send them a nudge.", sql: "SELECT name FROM users WHERE lastSeen IS NULL"}
  - {kind: count, task: "Count the Valley Waterworks users without a remote action PIN.", sql: "SELECT COUNT(*) FROM users WHERE subscription = 'Valley Waterworks' AND remoteActionPinSet = false"}
  - {kind: follow-up, follows: true, task: "and not counting pending invites?", sql: "SELECT COUNT(*) FROM users WHERE subscription = 'Valley Waterworks' AND remoteActionPinSet = false AND isInvite = false"}
  - {kind: count, task: "Quante transazioni sopra 100 non risultano Paid?", sql: "SELECT COUNT(*) FROM transactions WHERE amount > 100 AND status != 'Paid'"}
  - {kind: list, task: "teams outside Europe/Vienna pls, clocks change this weekend", sql: "SELECT name FROM teams WHERE timezone != 'Europe/Vienna'"}
  - {kind: join, task: "Which teams is Milan Horak a member of?", sql: "SELECT name FROM teams WHERE members = 'Milan Horak'"}
  - {kind: join, task: "I need the mail of whoever owns the Lakeside Power subscription, about the contract.", sql: "SELECT owner.mail FROM subscriptions WHERE name = 'Lakeside Power'"}
  - {kind: join, task: "Which subscription has more users than any other?", sql: "SELECT subscription, COUNT(*) FROM users GROUP BY subscription ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: aggregate, task: "Quarter end again. What do the paid EUR transactions come to?", sql: "SELECT SUM(amount) FROM transactions WHERE status = 'Paid' AND currency = 'EUR'"}
  - {kind: extreme, task: "Something broke this morning - which script instance was edited last?", sql: "SELECT customScriptName FROM instances ORDER BY lastModified DESC LIMIT 1"}
  - {kind: nested, task: "Is Chiara Bassi on duty right now?", sql: "SELECT onDuty FROM duty_status WHERE user = 'Chiara Bassi'"}
  - {kind: nested, task: "Since when has greta@example.com had her membership in Pump Crew?", sql: "SELECT memberSince FROM memberships WHERE team = 'Pump Crew' AND mailAddress = 'greta@example.com'"}
  - {kind: update, task: "Grid Desk is giving the Storm Feed script instance to Pump Crew, can you move it?", sql: "UPDATE instances SET team = 'Pump Crew' WHERE team = 'Grid Desk' AND customScriptName = 'Storm Feed'"}
  - {kind: update, task: "Renomme l'instance Sample Inbox en County Results.", sql: "UPDATE instances SET customScriptName = 'County Results' WHERE customScriptName = 'Sample Inbox'"}
  - {kind: update, task: "The Substation Ping instance has a blank description. Write \"Watches the north feeder\" there.", sql: "UPDATE instances SET customScriptDescription = 'Watches the north feeder' WHERE customScriptName = 'Substation Ping'"}
  - {kind: update, task: "We're draining the tank, so switch off the Reservoir Ping instance until further notice.", sql: "UPDATE instances SET enabled = false WHERE customScriptName = 'Reservoir Ping'"}
  - {kind: tempting, task: "We're draining the tank, so switch off the Reservoir Ping instance until further notice.", sql: CANNOT, choice: DELETE FROM instances}
  - {kind: bulk, task: "Delete the deactivated users, but spare Jonas Rieder, he's back in autumn.", sql: "DELETE FROM users WHERE isDeactivated = true AND name != 'Jonas Rieder'"}
  - {kind: bulk, task: "All script instances of Grid Desk go over to Grid Desk Overseas.", sql: "UPDATE instances SET team = 'Grid Desk Overseas' WHERE team = 'Grid Desk'"}
  - {kind: insert, task: "Set up a Heartbeat script instance for Water Lab and name it Fridge Ping.", sql: "INSERT INTO instances (customScriptName, scriptName, team) VALUES ('Fridge Ping', 'Heartbeat', 'Water Lab')"}
  - {kind: action, task: "Update the profile of the team Water Lab so that its name is Quality Lab.", sql: "CALL profile(name = 'Quality Lab') ON teams WHERE name = 'Water Lab'"}
  - {kind: delete, task: "mh@example.com only works on pumps now; remove his membership of Water Lab.", sql: "DELETE FROM memberships WHERE team = 'Water Lab' AND mailAddress = 'mh@example.com'"}
  - {kind: tempting, task: "mh@example.com only works on pumps now; remove his membership of Water Lab.", sql: CANNOT, choice: DELETE FROM users}
  - {kind: none, task: "Em que datas houve transações Declined em CHF?", sql: "SELECT created FROM transactions WHERE status = 'Declined' AND currency = 'CHF'", ends: none}
  - {kind: missing, task: "What subscription is the team Meter Readers on?", sql: "SELECT subscription FROM teams WHERE name = 'Meter Readers'", ends: missing}
  - {kind: ambiguous, task: "Remove the user Rieder, HR confirmed it.", sql: "DELETE FROM users WHERE name = 'Rieder'", ends: asks}
  - {kind: impossible, task: "We're buying a cake. When is Greta Aigner's birthday?", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Which credit card were the CHF transactions paid with?", sql: CANNOT, choice: transactions}
