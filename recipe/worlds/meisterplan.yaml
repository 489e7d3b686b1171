document: powerplatform/Meisterplan.swagger.json
tables:
  roles:
    columns: [id, name, costType, costPerHour]
    rows:
      - [~dev, Backend Developer, CAPEX, 95]
      - [~ux, UX Designer, CAPEX, 88]
      - [~qa, Test Engineer, OPEX, 70]
      - [~pm, Project Lead, OPEX, 110]
  resources:
    columns: [id, resourceKey, firstName, lastName, emailAddress, postalAddress.city, externalResource, costPerHour, primaryRole.id, primaryRole.name, skills]
    rows:
      - [~a, akoenig, Anke, König, akoenig@example.com, Bremen, false, 92, ~dev, Backend Developer, [Kotlin, SQL]]
      - [~b, tmwangi, Tito, Mwangi, tmwangi@example.com, Leeds, true, 130, ~dev, Backend Developer, [Rust]]
      - [~c, lferro, Lia, Ferro, lferro@example.com, Bremen, false, 81, ~ux, UX Designer, [Figma, Research]]
      - [~d, ynakano, Yui, Nakano, ynakano@example.com, Porto, true, 75, ~qa, Test Engineer, [SQL]]
      - [~e, obrandt, Ole, Brandt, null, Bremen, false, 104, ~pm, Project Lead, []]
      - [~f, sbrandt, Sina, Brandt, sbrandt@example.com, Leeds, false, 68, ~qa, Test Engineer, [Selenium]]
  scenarios:
    columns: [id, name]
    rows: [[~por, Plan of Record], [~cut, Budget Cut]]
  projects:
    columns: [_under, id, projectKey, name, start, finish, costType, status.value, approvedBudget, notes]
    rows:
      - [~por, ~p1, P-101, Warehouse Scanner Rollout, "2025-02-03", "2025-09-30", CAPEX, In Progress, 240000, Waiting for the handheld supplier]
      - [~por, ~p2, P-102, Payroll Migration, "2025-04-01", "2026-01-31", OPEX, In Planning, 410000, null]
      - [~por, ~p3, P-103, Customer Portal, "2024-10-14", "2025-05-16", CAPEX, Done, 180000, Handed over to support]
      - [~por, ~p4, P-104, Data Centre Exit, "2025-06-02", "2026-06-30", CAPEX, In Planning, 950000, Lease ends in summer]
      - [~cut, ~p5, P-102, Payroll Migration, "2025-09-01", "2026-06-30", OPEX, On Hold, 300000, null]
  milestones:
    columns: [_under, name, date]
    rows:
      - [[~por, ~p1], Pilot in Bremen, "2025-04-11"]
      - [[~por, ~p1], Go-live, "2025-09-15"]
      - [[~por, ~p4], Last rack off, "2026-05-29"]
lessons:
  - {kind: look-up, task: "What do we pay an hour for a UX Designer?", sql: "SELECT costPerHour FROM roles WHERE name = 'UX Designer'"}
  - {kind: count, task: "How many of our resources are external contractors?", sql: "SELECT COUNT(*) FROM resources WHERE externalResource = true"}
  - {kind: follow-up, follows: true, task: "and in Leeds only?", sql: "SELECT COUNT(*) FROM resources WHERE externalResource = true AND postalAddress.city = 'Leeds'"}
  - {kind: nested, task: "Wann ist der Go-live von Warehouse Scanner Rollout im Plan of Record?", sql: "SELECT date FROM milestones WHERE scenario = 'Plan of Record' AND project = 'Warehouse Scanner Rollout' AND name = 'Go-live'"}
  - {kind: list edit, task: "lferro finished the course, so note that she knows SQL now.", sql: "UPDATE resources SET skills = list_add(skills, 'SQL') WHERE resourceKey = 'lferro'"}
  - {kind: tempting, task: "lferro finished the course, so note that she knows SQL now.", sql: CANNOT, choice: DELETE FROM resources}
  - {kind: none, task: "Which projects in Budget Cut are capital expenditure?", sql: "SELECT name FROM projects WHERE scenario = 'Budget Cut' AND costType = 'CAPEX'", ends: none}
  - {kind: missing, task: "What's the rate of the role Scrum Master?", sql: "SELECT costPerHour FROM roles WHERE name = 'Scrum Master'", ends: missing}
  - {kind: impossible, task: "What is the mobile number of ynakano?", sql: CANNOT, choice: resources}
  - {kind: insert, task: "Set up a role Data Analyst at 85 an hour.", sql: "INSERT INTO roles (name, costPerHour) VALUES ('Data Analyst', 85)"}
  - {kind: look-up, task: "When is the project Data Centre Exit supposed to wrap up in Plan of Record? The landlord is asking.", sql: "SELECT finish FROM projects WHERE scenario = 'Plan of Record' AND name = 'Data Centre Exit'"}
  - {kind: look-up, task: "which city is the resource tmwangi based in", sql: "SELECT postalAddress.city FROM resources WHERE resourceKey = 'tmwangi'"}
  - {kind: resolve, task: "Finance keeps going on about P-104 in Plan of Record. Which project is that?", sql: "SELECT name FROM projects WHERE scenario = 'Plan of Record' AND projectKey = 'P-104'"}
  - {kind: resolve, task: "In Plan of Record one project has a note about a handheld supplier. What's its budget?", sql: "SELECT approvedBudget FROM projects WHERE scenario = 'Plan of Record' AND notes LIKE '%handheld supplier%'"}
  - {kind: list, task: "The invitations go out tonight. Which resources have no email address on file?", sql: "SELECT resourceKey FROM resources WHERE emailAddress IS NULL"}
  - {kind: list, task: "Quels projets du Plan of Record ont un budget supérieur à 300000 ?", sql: "SELECT name FROM projects WHERE scenario = 'Plan of Record' AND approvedBudget > 300000"}
  - {kind: count, task: "Count the in-house resources who know SQL, no externals.", sql: "SELECT COUNT(*) FROM resources WHERE externalResource = false AND skills = 'SQL'"}
  - {kind: join, task: "Who works as a Test Engineer? Last names will do.", sql: "SELECT lastName FROM resources WHERE primaryRole = 'Test Engineer'"}
  - {kind: tempting, task: "Who works as a Test Engineer? Last names will do.", sql: CANNOT, choice: roles}
  - {kind: join, task: "¿Qué rol principal tiene lferro?", sql: "SELECT primaryRole FROM resources WHERE resourceKey = 'lferro'"}
  - {kind: join, task: "Which city has the most resources, and how many? We're picking a place for the offsite.", sql: "SELECT postalAddress.city, COUNT(*) FROM resources GROUP BY postalAddress.city ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: aggregate, task: "Give me the average hourly rate of the OPEX roles.", sql: "SELECT AVG(costPerHour) FROM roles WHERE costType = 'OPEX'"}
  - {kind: extreme, task: "cheapest project in Plan of Record by approved budget?", sql: "SELECT name, approvedBudget FROM projects WHERE scenario = 'Plan of Record' ORDER BY approvedBudget LIMIT 1"}
  - {kind: update, task: "The auditors say the role Project Lead has to be booked as CAPEX. The rate stays.", sql: "UPDATE roles SET costType = 'CAPEX' WHERE name = 'Project Lead'"}
  - {kind: update, task: "Good news, we hired ynakano permanently, so she's no longer an external resource.", sql: "UPDATE resources SET externalResource = false WHERE resourceKey = 'ynakano'"}
  - {kind: update, task: "Could you push the finish of Payroll Migration in Budget Cut to 2026-09-30?", sql: "UPDATE projects SET finish = '2026-09-30' WHERE scenario = 'Budget Cut' AND name = 'Payroll Migration'"}
  - {kind: update, task: "sbrandt wechselt die Hauptrolle und ist ab jetzt Backend Developer.", sql: "UPDATE resources SET primaryRole = 'Backend Developer' WHERE resourceKey = 'sbrandt'"}
  - {kind: bulk, task: "New agency contract: all external resources now cost 120 an hour.", sql: "UPDATE resources SET costPerHour = 120 WHERE externalResource = true"}
  - {kind: bulk, task: "Add Scrum to the skills of all resources in Bremen except obrandt, he missed the workshop.", sql: "UPDATE resources SET skills = list_add(skills, 'Scrum') WHERE postalAddress.city = 'Bremen' AND resourceKey != 'obrandt'"}
  - {kind: insert, task: "Add a resource for our new joiner Pavel Dorn, pdorn@example.com. He starts soon.", sql: "INSERT INTO resources (lastName, firstName, emailAddress) VALUES ('Dorn', 'Pavel', 'pdorn@example.com')"}
  - {kind: list edit, task: "take Figma off lferro's skills, she says she's too rusty", sql: "UPDATE resources SET skills = list_remove(skills, 'Figma') WHERE resourceKey = 'lferro'"}
  - {kind: delete, task: "Usuń projekt Customer Portal ze scenariusza Plan of Record.", sql: "DELETE FROM projects WHERE scenario = 'Plan of Record' AND name = 'Customer Portal'"}
  - {kind: impossible, task: "Inflation, sadly. Put every role's hourly rate up by 4%.", sql: CANNOT, choice: UPDATE roles}
  - {kind: list, task: "Which Plan of Record projects aren't Done yet?", sql: "SELECT name FROM projects WHERE scenario = 'Plan of Record' AND status.value != 'Done'"}
  - {kind: update, task: "Rename the role Test Engineer to Quality Engineer, HR changed the titles again.", sql: "UPDATE roles SET name = 'Quality Engineer' WHERE name = 'Test Engineer'"}
