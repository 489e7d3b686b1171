document: github/api.github.com.json
tables:
  organizations_by_org:
    columns: [id, login, name, email, billing_email, location, members_can_create_pages, two_factor_requirement_enabled]
    rows:
      - [1, tidelab, Tide Lab, hello@example.com, accounts@example.com, Bergen, true, true]
  teams:
    columns: [_under, id, slug, name, description, privacy, permission, members_count, repos_count]
    rows:
      - [tidelab, 21, sensors, Sensors, Firmware for the buoys, closed, push, 3, 9]
      - [tidelab, 22, sensors-alumni, Sensors Alumni, null, secret, pull, 1, 0]
      - [tidelab, 23, forecasting, Forecasting, Storm surge models, closed, push, 2, 14]
      - [tidelab, 24, red-cell, Red Cell, Handles security reports, secret, admin, 2, 4]
      - [tidelab, 25, outreach, Outreach, School visits and press, closed, pull, 6, 2]
      - [tidelab, 26, summer-crew, Summer Crew, null, closed, pull, 0, 1]
  org_members:
    columns: [_under, id, login, name, email, site_admin]
    rows:
      - [tidelab, 31, ihaugen, Ingrid Haugen, ihaugen@example.com, true]
      - [tidelab, 32, pokafor, Pius Okafor, buoys@example.com, false]
      - [tidelab, 33, mzielak, Marta Zielak, null, false]
      - [tidelab, 34, rsato, Ren Sato, rsato@example.com, false]
      - [tidelab, 35, cduval, Coline Duval, cduval@example.com, true]
  team_members:
    columns: [_under, id, login, name, email, site_admin]
    rows:
      - [[tidelab, sensors], 31, ihaugen, Ingrid Haugen, ihaugen@example.com, true]
      - [[tidelab, sensors], 32, pokafor, Pius Okafor, buoys@example.com, false]
      - [[tidelab, sensors], 33, mzielak, Marta Zielak, null, false]
      - [[tidelab, forecasting], 34, rsato, Ren Sato, rsato@example.com, false]
      - [[tidelab, forecasting], 35, cduval, Coline Duval, cduval@example.com, true]
  org_projects:
    columns: [_under, id, number, name, body, state, private, organization_permission, creator.login, created_at]
    rows:
      - [tidelab, 41, 1, Buoy Refit, Swap batteries before winter, open, false, write, pokafor, "2024-08-05T09:00:00Z"]
      - [tidelab, 42, 2, Grant Report, Figures for the research council, open, true, read, ihaugen, "2025-01-13T09:00:00Z"]
      - [tidelab, 43, 3, Open Day, null, closed, false, write, cduval, "2024-03-18T09:00:00Z"]
      - [tidelab, 44, 4, Harbour Pilot, Trial with the ferry company, open, false, read, pokafor, "2025-02-24T09:00:00Z"]
  columns:
    columns: [_under, id, name]
    rows: [[41, 51, Ashore], [41, 52, In the workshop], [41, 53, Back at sea], [42, 54, Drafting]]
  gists:
    columns: [id, description, public, comments, owner.login, created_at, updated_at]
    rows:
      - [g1a, Tide table parser, true, 7, rsato, "2023-05-02T09:00:00Z", "2025-02-01T09:00:00Z"]
      - [g2b, Modem reset steps, false, 2, rsato, "2024-06-12T09:00:00Z", "2024-07-01T09:00:00Z"]
      - [g3c, scratch plots, false, 0, rsato, "2024-09-20T09:00:00Z", "2024-09-20T09:00:00Z"]
      - [g4d, scratch regex, true, 0, rsato, "2025-01-08T09:00:00Z", "2025-01-09T09:00:00Z"]
      - [g5e, Salinity unit converter, true, 3, rsato, "2022-11-15T09:00:00Z", "2023-01-04T09:00:00Z"]
lessons:
  - {kind: look-up, task: "Where does GitHub send the invoices for the tidelab organization? Our bookkeeper never gets them.", sql: "SELECT billing_email FROM organizations_by_org WHERE login = 'tidelab'"}
  - {kind: look-up, task: "what does the Red Cell team in tidelab actually do", sql: "SELECT description FROM teams WHERE org = 'tidelab' AND name = 'Red Cell'"}
  - {kind: look-up, task: "Kto założył projekt Harbour Pilot w tidelab?", sql: "SELECT creator FROM org_projects WHERE org = 'tidelab' AND name = 'Harbour Pilot'"}
  - {kind: resolve, task: "I got mail from buoys@example.com. Which tidelab member is that?", sql: "SELECT login FROM org_members WHERE org = 'tidelab' AND email = 'buoys@example.com'"}
  - {kind: resolve, task: "There's a tidelab project that mentions the ferry company. What's it called?", sql: "SELECT name FROM org_projects WHERE org = 'tidelab' AND body LIKE '%ferry company%'"}
  - {kind: count, task: "How many of my gists are secret? A number is enough.", sql: "SELECT COUNT(*) FROM gists WHERE public = false"}
  - {kind: list, task: "Show me the tidelab projects that are still open, I'm drafting Monday's agenda.", sql: "SELECT name FROM org_projects WHERE org = 'tidelab' AND state = 'open'"}
  - {kind: follow-up, follows: true, task: "leave out the tidelab projects pokafor created", sql: "SELECT name FROM org_projects WHERE org = 'tidelab' AND state = 'open' AND creator != 'pokafor'"}
  - {kind: list, task: "tidelab teams with nobody in them?", sql: "SELECT name FROM teams WHERE org = 'tidelab' AND members_count = 0"}
  - {kind: list, task: "Welche Teams in tidelab haben noch keine Beschreibung?", sql: "SELECT name FROM teams WHERE org = 'tidelab' AND description IS NULL"}
  - {kind: count, task: "Access review time. Count the members of tidelab who are site admins.", sql: "SELECT COUNT(*) FROM org_members WHERE org = 'tidelab' AND site_admin = true"}
  - {kind: join, task: "Who's on the forecasting team at tidelab? I want to invite them to lunch.", sql: "SELECT login FROM team_members WHERE org = 'tidelab' AND team_slug = 'forecasting'"}
  - {kind: tempting, task: "Who's on the forecasting team at tidelab? I want to invite them to lunch.", sql: CANNOT, choice: teams}
  - {kind: join, task: "Which person has started the most projects in tidelab, and how many?", sql: "SELECT creator, COUNT(*) FROM org_projects WHERE org = 'tidelab' GROUP BY creator ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "Top 3 tidelab teams by number of repos, with the figures please", sql: "SELECT name, repos_count FROM teams WHERE org = 'tidelab' ORDER BY repos_count DESC LIMIT 3"}
  - {kind: aggregate, task: "公開しているgistのコメント数は合計でいくつですか？", sql: "SELECT SUM(comments) FROM gists WHERE public = true"}
  - {kind: nested, task: "What columns does project 41 have?", sql: "SELECT name FROM columns WHERE project = 41"}
  - {kind: update, task: "The figures went off yesterday, so the tidelab project Grant Report can be closed.", sql: "UPDATE org_projects SET state = 'closed' WHERE org = 'tidelab' AND name = 'Grant Report'"}
  - {kind: tempting, task: "The figures went off yesterday, so the tidelab project Grant Report can be closed.", sql: CANNOT, choice: DELETE FROM org_projects}
  - {kind: update, task: "Could you make the Outreach team in tidelab secret? Its permission stays as is.", sql: "UPDATE teams SET privacy = 'secret' WHERE org = 'tidelab' AND name = 'Outreach'"}
  - {kind: update, task: "In project 41, call the column Ashore \"On the quay\" from now on.", sql: "UPDATE columns SET name = 'On the quay' WHERE project = 41 AND name = 'Ashore'"}
  - {kind: update, task: "We've moved! Change the location of the tidelab organization to Stavanger.", sql: "UPDATE organizations_by_org SET location = 'Stavanger' WHERE login = 'tidelab'"}
  - {kind: bulk, task: "get rid of my gists whose description starts with scratch, they're just clutter", sql: "DELETE FROM gists WHERE description LIKE 'scratch%'"}
  - {kind: bulk, task: "Legal wants all tidelab projects created by pokafor made private by tonight.", sql: "UPDATE org_projects SET private = true WHERE org = 'tidelab' AND creator = 'pokafor'"}
  - {kind: insert, task: "Crea un equipo secreto llamado Hiring Panel en tidelab.", sql: "INSERT INTO teams (org, name, privacy) VALUES ('tidelab', 'Hiring Panel', 'secret')"}
  - {kind: insert, task: "Add a column \"Waiting for parts\" to project 41, thanks", sql: "INSERT INTO columns (project, name) VALUES (41, 'Waiting for parts')"}
  - {kind: action, task: "Star the gist Tide table parser so I can find it again.", sql: "CALL star() ON gists WHERE description = 'Tide table parser'"}
  - {kind: delete, task: "mzielak's contract ended on Friday. Take her out of the tidelab org.", sql: "DELETE FROM org_members WHERE org = 'tidelab' AND login = 'mzielak'"}
  - {kind: none, task: "Quels projets de tidelab sont à la fois fermés et privés ?", sql: "SELECT name FROM org_projects WHERE org = 'tidelab' AND state = 'closed' AND private = true", ends: none}
  - {kind: missing, task: "How many members has the tidelab team Divers got?", sql: "SELECT members_count FROM teams WHERE org = 'tidelab' AND name = 'Divers'", ends: missing}
  - {kind: impossible, task: "When is the tidelab project Buoy Refit due?", sql: CANNOT, choice: org_projects}
  - {kind: impossible, task: "How often has the gist Salinity unit converter been viewed?", sql: CANNOT, choice: gists}
