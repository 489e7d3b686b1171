document: powerplatform/SIGNL4_Mobile_Alerting.swagger.json
tables:
  teams:
    columns: [id, name, timezone]
    rows:
      - [~cold, Cold Store, Europe/Berlin]
      - [~line, Bottling Line, Europe/Warsaw]
      - [~gate, Site Security, Europe/Lisbon]
  categories:
    columns: [teamId, id, name, color, imageName, isDefault, keywordMatching, keywords, keywordsExcluded, order]
    rows:
      - [~cold, ~c1, Too Warm, "#d03020", heat.svg, false, 0, [thaw, compressor], [defrost], 1]
      - [~cold, ~c2, Gas Leak, "#e0b010", gas.svg, false, 0, [ammonia, fumes], [drill], 2]
      - [~cold, ~c3, Everything Else, "#808080", bell.svg, true, 0, [misc], [], 3]
      - [~line, ~c4, Belt Jam, "#2060c0", gear.svg, false, 1, [stuck, conveyor], [], 1]
      - [~line, ~c5, Label Fault, "#20a060", tag.svg, false, 0, [printer, glue], [sample], 2]
      - [~gate, ~c6, Intruder, "#d03020", eye.svg, false, 0, [fence, motion], [fox, drill], 1]
  eventsources:
    columns: [id, name, address, description, disabled, lastEvent, teamId]
    rows:
      - [~e1, Freezer Probes, probes@example.com, Thermometers in the deep-freeze aisles, false, "2025-06-09T03:10:00Z", ~cold]
      - [~e2, Freezer Probes Old, probes1@example.com, Replaced in spring, true, "2024-03-30T12:00:00Z", ~cold]
      - [~e3, Dock Doors, docks@example.com, null, false, "2025-05-21T17:45:00Z", ~cold]
      - [~e4, Filler PLC, filler@example.com, Controller of the filling carousel, false, "2025-06-10T06:20:00Z", ~line]
      - [~e5, Palletiser, pallets@example.com, Robot arm at the end of the hall, true, "2024-12-12T09:00:00Z", ~line]
      - [~e6, Yard Cameras, yard@example.com, null, false, null, ~gate]
  webhooks:
    columns: [id, name, extUrl, description, enabled, teamId]
    rows:
      - [~w1, Ticket Sync, "https://desk.example.com/in", Opens a repair order, true, ~line]
      - [~w2, Wallboard, "https://board.example.com/push", Screen in the canteen, true, ~line]
      - [~w3, Audit Copy, "https://vault.example.com/log", Kept for the food inspector, false, ~cold]
      - [~w4, Guard Radio, "https://radio.example.com/say", null, true, ~gate]
  templates:
    columns: [id, name, subject, text, location, targetAllTeams, targetTeamId, categoryId]
    rows:
      - [~t1, Evacuate, Leave the building, Walk to the car park and wait to be counted, Whole site, true, null, ~c2]
      - [~t2, Move Stock, Hands needed, Pallets must go to the spare chamber, Hall 2, false, ~cold, ~c1]
      - [~t3, Clear Glass, Breakage on the belt, Bring gloves and a broom, Hall 5, false, ~line, ~c4]
      - [~t4, Lockdown, Stay inside, Keep the doors shut until told, Whole site, true, null, ~c6]
  remote_actions:
    columns: [id, name, description, enabled, teamId, createdAt]
    rows:
      - [~r1, Start Spare Chiller, Brings the second unit online, true, ~cold, "2024-07-01T09:00:00Z"]
      - [~r2, Reverse Belt, Runs backwards for five seconds, true, ~line, "2025-01-20T09:00:00Z"]
      - [~r3, Floodlights, Lights up the yard, false, ~gate, "2023-11-06T09:00:00Z"]
      - [~r4, Sound Horn, null, true, ~gate, "2025-04-14T09:00:00Z"]
lessons:
  - {kind: look-up, task: "When did we last hear anything from the Dock Doors event source?", sql: "SELECT lastEvent FROM api.eventsources WHERE name = 'Dock Doors'"}
  - {kind: look-up, task: "Where does the Ticket Sync webhook post to? IT needs it for the allow list.", sql: "SELECT extUrl FROM webhooks WHERE name = 'Ticket Sync'"}
  - {kind: look-up, task: "Quel est le lieu indiqué dans le modèle Move Stock ?", sql: "SELECT location FROM templates WHERE name = 'Move Stock'"}
  - {kind: resolve, task: "what's the webhook for the canteen called", sql: "SELECT name FROM webhooks WHERE description LIKE '%canteen%'"}
  - {kind: resolve, task: "Mails to filler@example.com end up with which team's event source? Only the team, thanks.", sql: "SELECT team FROM api.eventsources WHERE address = 'filler@example.com'"}
  - {kind: count, task: "The inspector comes on Monday. How many of Cold Store's event sources are live?", sql: "SELECT COUNT(*) FROM api.eventsources WHERE team = 'Cold Store' AND disabled = false"}
  - {kind: list, task: "Give me the callout templates that go to everybody.", sql: "SELECT name FROM templates WHERE targetAllTeams = true"}
  - {kind: list, task: "Which event sources have never had an event?", sql: "SELECT name FROM api.eventsources WHERE lastEvent IS NULL"}
  - {kind: list, task: "Welche Remote Actions von Site Security sind ausgeschaltet?", sql: "SELECT name FROM remote_actions WHERE team = 'Site Security' AND enabled = false"}
  - {kind: follow-up, follows: true, task: "dann schalte sie bitte ein", sql: "UPDATE remote_actions SET enabled = true WHERE team = 'Site Security' AND enabled = false"}
  - {kind: join, task: "Which team has the most remote actions?", sql: "SELECT team, COUNT(*) FROM remote_actions GROUP BY team ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "The timestamps look off. What timezone is the team of the Guard Radio webhook in?", sql: "SELECT team.timezone FROM webhooks WHERE name = 'Guard Radio'"}
  - {kind: join, task: "templates filed under Belt Jam - how many?", sql: "SELECT COUNT(*) FROM templates WHERE category = 'Belt Jam'"}
  - {kind: extreme, task: "Show the 2 most recently added remote actions, it's for the shift handover.", sql: "SELECT name FROM remote_actions ORDER BY createdAt DESC LIMIT 2"}
  - {kind: aggregate, task: "How many different colours do our categories use?", sql: "SELECT COUNT(DISTINCT color) FROM categories"}
  - {kind: nested, task: "Which category is triggered by the word ammonia?", sql: "SELECT name FROM categories WHERE keywords = 'ammonia'"}
  - {kind: update, task: "Electricians are in all day, so mute the Filler PLC event source.", sql: "UPDATE api.eventsources SET disabled = true WHERE name = 'Filler PLC'"}
  - {kind: tempting, task: "Electricians are in all day, so mute the Filler PLC event source.", sql: CANNOT, choice: DELETE FROM api.eventsources}
  - {kind: update, task: "Site Security looks after the event source Dock Doors from now on.", sql: "UPDATE api.eventsources SET team = 'Site Security' WHERE name = 'Dock Doors'"}
  - {kind: update, task: "Cambia el asunto de la plantilla Clear Glass a \"Broken bottles\", el texto se queda igual.", sql: "UPDATE templates SET subject = 'Broken bottles' WHERE name = 'Clear Glass'"}
  - {kind: update, task: "Label Fault is hard to see on the phone. Can you make that category #ff8800?", sql: "UPDATE categories SET color = '#ff8800' WHERE name = 'Label Fault'"}
  - {kind: bulk, task: "Hand all of Bottling Line's webhooks to Cold Store, other than Wallboard.", sql: "UPDATE webhooks SET team = 'Cold Store' WHERE team = 'Bottling Line' AND name != 'Wallboard'"}
  - {kind: bulk, task: "Purge disabled event sources whose last event was before 1 June 2024", sql: "DELETE FROM api.eventsources WHERE disabled = true AND lastEvent < '2024-06-01'"}
  - {kind: insert, task: "Please add a webhook Shift Log for Bottling Line that calls https://shifts.example.com/new", sql: "INSERT INTO webhooks (extUrl, name, team) VALUES ('https://shifts.example.com/new', 'Shift Log', 'Bottling Line')"}
  - {kind: insert, task: "Winter's coming. New callout template \"Grit the Yard\" with the subject \"Ice outside\".", sql: "INSERT INTO templates (name, subject) VALUES ('Grit the Yard', 'Ice outside')"}
  - {kind: list edit, task: "A badger woke the guards twice last night. Add badger to the excluded keywords of the Intruder category.", sql: "UPDATE categories SET keywordsExcluded = list_add(keywordsExcluded, 'badger') WHERE name = 'Intruder'"}
  - {kind: list edit, task: "drop the keyword glue from the Label Fault category", sql: "UPDATE categories SET keywords = list_remove(keywords, 'glue') WHERE name = 'Label Fault'"}
  - {kind: tempting, task: "drop the keyword glue from the Label Fault category", sql: CANNOT, choice: DELETE FROM categories}
  - {kind: action, task: "Enable the Audit Copy webhook again, their server is fixed.", sql: "CALL enable() ON webhooks WHERE name = 'Audit Copy'"}
  - {kind: delete, task: "Usuń źródło zdarzeń Freezer Probes Old.", sql: "DELETE FROM api.eventsources WHERE name = 'Freezer Probes Old'"}
  - {kind: none, task: "Does Cold Store have any active webhooks? List them.", sql: "SELECT name FROM webhooks WHERE team = 'Cold Store' AND enabled = true", ends: none}
  - {kind: missing, task: "Read me the text of the template Flood Warning.", sql: "SELECT text FROM templates WHERE name = 'Flood Warning'", ends: missing}
  - {kind: impossible, task: "What's the average response time of the Wallboard webhook?", sql: CANNOT, choice: webhooks}
  - {kind: impossible, task: "Rename the template Lockdown to Shelter and the template Evacuate to Get Out.", sql: CANNOT, choice: UPDATE templates}
