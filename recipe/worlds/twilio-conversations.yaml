document: twilio/twilio_conversations_v1.yaml
tables:
  conversations:
    columns: [sid, friendly_name, unique_name, state, date_created, date_updated]
    rows:
      - [~ch01, Boiler Repair, job-311, active, "2025-03-04T09:00:00Z", "2025-05-20T09:00:00Z"]
      - [~ch02, Boiler Repair Quote, job-298, closed, "2024-12-10T09:00:00Z", "2025-01-08T09:00:00Z"]
      - [~ch03, Loft Viewing, job-340, active, "2025-04-18T09:00:00Z", "2025-05-11T09:00:00Z"]
      - [~ch04, Lost Keys, job-352, inactive, "2025-05-02T09:00:00Z", "2025-05-03T09:00:00Z"]
      - [~ch05, Parking Permits, null, inactive, "2024-09-23T09:00:00Z", "2024-11-30T09:00:00Z"]
      - [~ch06, Roof Leak, job-360, active, "2025-05-14T09:00:00Z", "2025-05-22T09:00:00Z"]
  messages:
    columns: [_under, sid, index, author, body, date_created]
    rows:
      - [~ch01, ~im01, 0, hvogel, No hot water since Monday, "2025-03-04T09:05:00Z"]
      - [~ch01, ~im02, 1, tkaya, A plumber comes tomorrow, "2025-03-04T10:00:00Z"]
      - [~ch01, ~im03, 2, hvogel, The gate code is on the mailbox, "2025-03-05T08:00:00Z"]
      - [~ch01, ~im04, 3, autobot, Please rate our visit, "2025-03-07T12:00:00Z"]
      - [~ch03, ~im05, 0, lduarte, Is Saturday possible, "2025-04-18T09:10:00Z"]
      - [~ch06, ~im06, 0, mcosta, Water drips by the skylight, "2025-05-14T09:10:00Z"]
      - [~ch06, ~im07, 1, autobot, We have your report, "2025-05-14T09:11:00Z"]
  roles:
    columns: [sid, friendly_name, type, permissions]
    rows:
      - [~rl01, Caretaker, service, [createConversation, joinConversation, deleteConversation]]
      - [~rl02, Tenant, service, [joinConversation]]
      - [~rl03, Moderator, conversation, [sendMessage, deleteAnyMessage, removeParticipant]]
      - [~rl04, Onlooker, conversation, [leaveConversation]]
  users:
    columns: [sid, identity, friendly_name, role_sid, is_online, is_notifiable]
    rows:
      - [~us01, hvogel, Hanna Vogel, ~rl02, true, true]
      - [~us02, tkaya, Timur Kaya, ~rl01, true, false]
      - [~us03, lduarte, Luz Duarte, ~rl02, false, true]
      - [~us04, mcosta, Milo Costa, ~rl02, false, false]
      - [~us05, rcosta, Rita Costa, ~rl01, false, true]
      - [~us06, autobot, null, ~rl02, true, false]
  participants:
    columns: [_under, sid, identity, role_sid, last_read_message_index]
    rows:
      - [~ch01, ~mb01, hvogel, ~rl04, 3]
      - [~ch01, ~mb02, tkaya, ~rl03, 1]
      - [~ch01, ~mb03, rcosta, ~rl04, null]
      - [~ch03, ~mb04, lduarte, ~rl04, 0]
      - [~ch06, ~mb05, mcosta, ~rl04, 1]
  addresses:
    columns: [sid, friendly_name, type, address, address_country]
    rows:
      - [~ig01, Front Office, sms, "+12025550171", US]
      - [~ig02, Emergency Line, whatsapp, "whatsapp:+12025550172", US]
      - [~ig03, Lettings Desk, sms, "+447700900173", GB]
lessons:
  - {kind: look-up, task: "What number do people text to reach Front Office? It's for the new letterhead.", sql: "SELECT address FROM addresses WHERE friendly_name = 'Front Office'"}
  - {kind: look-up, task: "What is the Moderator role allowed to do?", sql: "SELECT permissions FROM roles WHERE friendly_name = 'Moderator'"}
  - {kind: look-up, task: "Wann wurde die Unterhaltung Loft Viewing begonnen?", sql: "SELECT date_created FROM conversations WHERE friendly_name = 'Loft Viewing'"}
  - {kind: resolve, task: "The ticket only says job-352. What state is that conversation in?", sql: "SELECT state FROM conversations WHERE unique_name = 'job-352'"}
  - {kind: resolve, task: "who wrote the message about the gate code in Boiler Repair", sql: "SELECT author FROM messages WHERE conversation = 'Boiler Repair' AND body LIKE '%gate code%'"}
  - {kind: count, task: "How many conversations aren't closed yet? Only the number, it goes in the weekly mail.", sql: "SELECT COUNT(*) FROM conversations WHERE state != 'closed'"}
  - {kind: list, task: "Show the users who are offline but can still get push notifications.", sql: "SELECT friendly_name FROM users WHERE is_online = false AND is_notifiable = true"}
  - {kind: list, task: "Quais conversas foram criadas antes de 1 de janeiro de 2025?", sql: "SELECT friendly_name FROM conversations WHERE date_created < '2025-01-01'"}
  - {kind: list, task: "Which roles can joinConversation? Security questionnaire, sigh.", sql: "SELECT friendly_name FROM roles WHERE permissions = 'joinConversation'"}
  - {kind: join, task: "Which users have the Caretaker role?", sql: "SELECT friendly_name FROM users WHERE role = 'Caretaker'"}
  - {kind: follow-up, follows: true, task: "and which of them are online?", sql: "SELECT friendly_name FROM users WHERE role = 'Caretaker' AND is_online = true"}
  - {kind: join, task: "Tell me the role that most users have.", sql: "SELECT role, COUNT(*) FROM users GROUP BY role ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Tell me the role that most users have.", sql: CANNOT, choice: roles}
  - {kind: join, task: "what role does the participant tkaya have in Boiler Repair?", sql: "SELECT role FROM participants WHERE conversation = 'Boiler Repair' AND identity = 'tkaya'"}
  - {kind: extreme, task: "I've been off sick. What does the latest message in Roof Leak say?", sql: "SELECT body FROM messages WHERE conversation = 'Roof Leak' ORDER BY date_created DESC LIMIT 1"}
  - {kind: aggregate, task: "Who has sent the most messages in Boiler Repair?", sql: "SELECT author, COUNT(*) FROM messages WHERE conversation = 'Boiler Repair' GROUP BY author ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: nested, task: "Wie zijn de deelnemers van Loft Viewing?", sql: "SELECT identity FROM participants WHERE conversation = 'Loft Viewing'"}
  - {kind: update, task: "The roofer's been and it's dry. Close the Roof Leak conversation, but we need to keep the history.", sql: "UPDATE conversations SET state = 'closed' WHERE friendly_name = 'Roof Leak'"}
  - {kind: tempting, task: "The roofer's been and it's dry. Close the Roof Leak conversation, but we need to keep the history.", sql: CANNOT, choice: DELETE FROM conversations}
  - {kind: update, task: "Can you wake the Lost Keys chat up again? It should be active.", sql: "UPDATE conversations SET state = 'active' WHERE friendly_name = 'Lost Keys'"}
  - {kind: update, task: "give the user autobot the display name House Assistant", sql: "UPDATE users SET friendly_name = 'House Assistant' WHERE identity = 'autobot'"}
  - {kind: update, task: "Rinomina l'indirizzo Emergency Line in Night Line.", sql: "UPDATE addresses SET friendly_name = 'Night Line' WHERE friendly_name = 'Emergency Line'"}
  - {kind: bulk, task: "Close all inactive conversations other than Lost Keys, that one's still with the locksmith.", sql: "UPDATE conversations SET state = 'closed' WHERE state = 'inactive' AND friendly_name != 'Lost Keys'"}
  - {kind: bulk, task: "Wipe the messages autobot posted in Boiler Repair.", sql: "DELETE FROM messages WHERE conversation = 'Boiler Repair' AND author = 'autobot'"}
  - {kind: insert, task: "New tenant moving in on the 1st: create the user pnovak, shown as Petra Novak.", sql: "INSERT INTO users (identity, friendly_name) VALUES ('pnovak', 'Petra Novak')"}
  - {kind: insert, task: "Post \"Saturday at ten works\" as tkaya in Loft Viewing", sql: "INSERT INTO messages (conversation, author, body) VALUES ('Loft Viewing', 'tkaya', 'Saturday at ten works')"}
  - {kind: delete, task: "rcosta was added to Boiler Repair by accident, please remove that participant.", sql: "DELETE FROM participants WHERE conversation = 'Boiler Repair' AND identity = 'rcosta'"}
  - {kind: none, task: "Which whatsapp addresses do we have in GB?", sql: "SELECT friendly_name FROM addresses WHERE type = 'whatsapp' AND address_country = 'GB'", ends: none}
  - {kind: missing, task: "Delete the conversation Garden Party.", sql: "DELETE FROM conversations WHERE friendly_name = 'Garden Party'", ends: missing}
  - {kind: ambiguous, task: "Delete the user Costa", sql: "DELETE FROM users WHERE friendly_name = 'Costa'", ends: asks}
  - {kind: impossible, task: "Reset the password of the user hvogel, she's locked out.", sql: CANNOT, choice: UPDATE users}
  - {kind: impossible, task: "Which conversations were last updated on the same day they were created?", sql: CANNOT, choice: conversations}
