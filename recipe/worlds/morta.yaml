document: powerplatform/Morta.swagger.json
tables:
  projects:
    columns: [publicId, name, mfaRequired, primaryColour, isDeleted]
    rows:
      - [~a, Canal Bridge, true, "#1f6f8b", false]
      - [~b, Eastgate School, false, "#c44536", false]
      - [~c, Tram Depot, true, "#447604", false]
  processes:
    columns: [_under, publicId, name, type, allowComments, allowDuplication, isTemplate, updatedAt]
    rows:
      - [~a, ~p1, Lifting Plan, Safety, true, false, false, "2025-05-02T08:00:00Z"]
      - [~a, ~p2, Site Induction, Safety, true, true, true, "2025-01-17T08:00:00Z"]
      - [~a, ~p3, Handover Pack, Quality, false, false, false, "2025-06-11T08:00:00Z"]
      - [~b, ~p4, Fire Strategy, Safety, true, false, false, "2025-03-23T08:00:00Z"]
      - [~b, ~p5, Tender Brief, Commercial, false, true, false, "2024-09-09T08:00:00Z"]
      - [~c, ~p6, Noise Survey, Quality, true, true, false, "2025-02-27T08:00:00Z"]
  tables:
    columns: [_under, publicId, name, type, isProcoreSynced, allowDuplication, syncHourlyFrequency, lastSync]
    rows:
      - [~a, ~t1, Snag List, Quality, true, true, 6, "2025-06-10T06:00:00Z"]
      - [~a, ~t2, Concrete Pours, Works, false, true, 24, null]
      - [~a, ~t3, Snag List Backup, Quality, false, false, 24, null]
      - [~b, ~t4, Door Schedule, Design, true, false, 12, "2025-05-30T06:00:00Z"]
      - [~c, ~t5, Cable Register, Works, false, true, 24, null]
  columns:
    columns: [_under, publicId, name, kind, width, isIndexed, decimalPlaces, thousandSeparator]
    rows:
      - [~t1, ~c1, Defect, text, 320, false, 0, false]
      - [~t1, ~c2, Trade, select, 140, true, 0, false]
      - [~t1, ~c3, Repair Cost, float, 110, false, 2, false]
      - [~t2, ~c4, Volume, float, 90, false, 1, false]
      - [~t2, ~c5, Batch Ticket, text, 160, true, 0, false]
      - [~t4, ~c6, Leaf Height, integer, 100, false, 0, true]
  views:
    columns: [_under, publicId, name, isDefault, disableNewRow, rowHeight]
    rows:
      - [~t1, ~v1, Everything, true, false, 1]
      - [~t1, ~v2, Client Copy, false, true, 2]
      - [~t4, ~v3, By Floor, true, false, 1]
  members:
    columns: [_under, user.name, user.email, projectRole]
    rows:
      - [~a, Rhea Dunmore, rdunmore@example.com, owner]
      - [~a, Kofi Lind, klind@example.com, admin]
      - [~a, Elsa Marchetti, emarchetti@example.com, member]
      - [~b, Kofi Lind, klind@example.com, owner]
      - [~c, Bram Ottley, bottley@example.com, owner]
lessons:
  - {kind: look-up, task: "Do people need two-factor to get into Tram Depot? A subcontractor is asking.", sql: "SELECT mfaRequired FROM projects WHERE name = 'Tram Depot'"}
  - {kind: look-up, task: "how often does the Snag List table in Canal Bridge refresh", sql: "SELECT syncHourlyFrequency FROM tables WHERE project = 'Canal Bridge' AND name = 'Snag List'"}
  - {kind: look-up, task: "Quelle est la couleur du projet Eastgate School ?", sql: "SELECT primaryColour FROM projects WHERE name = 'Eastgate School'"}
  - {kind: resolve, task: "Which role does the member klind@example.com have on Canal Bridge?", sql: "SELECT projectRole FROM members WHERE project = 'Canal Bridge' AND user.email = 'klind@example.com'"}
  - {kind: resolve, task: "when was the process lifting plan in canal bridge last changed", sql: "SELECT updatedAt FROM processes WHERE project = 'Canal Bridge' AND name = 'Lifting Plan'"}
  - {kind: list, task: "IT audit on Monday. List the projects that don't enforce MFA.", sql: "SELECT name FROM projects WHERE mfaRequired = false"}
  - {kind: count, task: "Count the Safety processes in Canal Bridge for me", sql: "SELECT COUNT(*) FROM processes WHERE project = 'Canal Bridge' AND type = 'Safety'"}
  - {kind: follow-up, follows: true, task: "without templates?", sql: "SELECT COUNT(*) FROM processes WHERE project = 'Canal Bridge' AND type = 'Safety' AND isTemplate = false"}
  - {kind: list, task: "Canal Bridge tables that have never had a sync?", sql: "SELECT name FROM tables WHERE project = 'Canal Bridge' AND lastSync IS NULL"}
  - {kind: list, task: "Welche Tabellen in Eastgate School hängen an Procore?", sql: "SELECT name FROM tables WHERE project = 'Eastgate School' AND isProcoreSynced = true"}
  - {kind: join, task: "Who's the owner of Canal Bridge? I need something approved.", sql: "SELECT user FROM members WHERE project = 'Canal Bridge' AND projectRole = 'owner'"}
  - {kind: tempting, task: "Who's the owner of Canal Bridge? I need something approved.", sql: CANNOT, choice: projects}
  - {kind: join, task: "How many columns has Concrete Pours got?", sql: "SELECT COUNT(*) FROM columns WHERE table = 'Concrete Pours'"}
  - {kind: extreme, task: "Snag List won't fit on A4. Which of its columns is widest?", sql: "SELECT name FROM columns WHERE table = 'Snag List' ORDER BY width DESC LIMIT 1"}
  - {kind: extreme, task: "Show the first process ever created in Canal Bridge", sql: "SELECT name FROM processes WHERE project = 'Canal Bridge' ORDER BY createdAt LIMIT 1"}
  - {kind: nested, task: "Which view is the default on Snag List?", sql: "SELECT name FROM views WHERE table = 'Snag List' AND isDefault = true"}
  - {kind: update, task: "Review's over, so no more commenting on Fire Strategy in Eastgate School.", sql: "UPDATE processes SET allowComments = false WHERE project = 'Eastgate School' AND name = 'Fire Strategy'"}
  - {kind: tempting, task: "Review's over, so no more commenting on Fire Strategy in Eastgate School.", sql: CANNOT, choice: DELETE FROM processes}
  - {kind: update, task: "Could you turn the process Noise Survey (Tram Depot) into a template?", sql: "UPDATE processes SET isTemplate = true WHERE project = 'Tram Depot' AND name = 'Noise Survey'"}
  - {kind: update, task: "Volume column in Concrete Pours: show 3 digits after the point", sql: "UPDATE columns SET decimalPlaces = 3 WHERE table = 'Concrete Pours' AND name = 'Volume'"}
  - {kind: update, task: "En Tram Depot, cambia el nombre de la tabla Cable Register a Cable Log.", sql: "UPDATE tables SET name = 'Cable Log' WHERE project = 'Tram Depot' AND name = 'Cable Register'"}
  - {kind: bulk, task: "Stop people copying any of the Canal Bridge tables, except Concrete Pours. Client's request.", sql: "UPDATE tables SET allowDuplication = false WHERE project = 'Canal Bridge' AND name != 'Concrete Pours'"}
  - {kind: bulk, task: "every Snag List column narrower than 150 should be 150 wide", sql: "UPDATE columns SET width = 150 WHERE table = 'Snag List' AND width < 150"}
  - {kind: insert, task: "Concrete Pours needs a new column called Slump, kind integer.", sql: "INSERT INTO columns (table, name, kind) VALUES ('Concrete Pours', 'Slump', 'integer')"}
  - {kind: insert, task: "Maak op Snag List een nieuwe view met de naam Site Walk.", sql: "INSERT INTO views (table, name) VALUES ('Snag List', 'Site Walk')"}
  - {kind: action, task: "I'm in Tram Depot all day, pin that project for me", sql: "CALL pin() ON projects WHERE name = 'Tram Depot'"}
  - {kind: action, task: "Make a copy of the Handover Pack process in Canal Bridge.", sql: "CALL duplicate() ON processes WHERE project = 'Canal Bridge' AND name = 'Handover Pack'"}
  - {kind: delete, task: "Bin the table Snag List Backup in Canal Bridge, not the real one", sql: "DELETE FROM tables WHERE project = 'Canal Bridge' AND name = 'Snag List Backup'"}
  - {kind: none, task: "Which Eastgate School processes are templates?", sql: "SELECT name FROM processes WHERE project = 'Eastgate School' AND isTemplate = true", ends: none}
  - {kind: missing, task: "Are comments allowed on the process Asbestos Report in Tram Depot?", sql: "SELECT allowComments FROM processes WHERE project = 'Tram Depot' AND name = 'Asbestos Report'", ends: missing}
  - {kind: impossible, task: "What's the construction budget of the Canal Bridge project?", sql: CANNOT, choice: projects}
  - {kind: impossible, task: "Double the width of each column in Concrete Pours", sql: CANNOT, choice: UPDATE columns}
