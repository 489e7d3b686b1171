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
  - {kind: count, task: "How many of our people are contractors?", sql: "SELECT COUNT(*) FROM resources WHERE externalResource = true"}
  - {kind: follow-up, follows: true, task: "and in Leeds only?", sql: "SELECT COUNT(*) FROM resources WHERE externalResource = true AND postalAddress.city = 'Leeds'"}
  - {kind: nested, task: "Wann ist der Go-live von Warehouse Scanner Rollout im Plan of Record?", sql: "SELECT date FROM milestones WHERE scenario = 'Plan of Record' AND project = 'Warehouse Scanner Rollout' AND name = 'Go-live'"}
  - {kind: list edit, task: "lferro finished the course, so note that she knows SQL now.", sql: "UPDATE resources SET skills = list_add(skills, 'SQL') WHERE resourceKey = 'lferro'"}
  - {kind: tempting, task: "lferro finished the course, so note that she knows SQL now.", sql: CANNOT, choice: DELETE FROM resources}
  - {kind: none, task: "Which projects in Budget Cut are capital expenditure?", sql: "SELECT name FROM projects WHERE scenario = 'Budget Cut' AND costType = 'CAPEX'", ends: none}
  - {kind: missing, task: "What's the rate of the role Scrum Master?", sql: "SELECT costPerHour FROM roles WHERE name = 'Scrum Master'", ends: missing}
  - {kind: impossible, task: "What is the mobile number of ynakano?", sql: CANNOT, choice: resources}
  - {kind: insert, task: "Set up a role Data Analyst at 85 an hour.", sql: "INSERT INTO roles (name, costPerHour) VALUES ('Data Analyst', 85)"}
  - {kind: ambiguous, task: "Set Brandt's hourly cost to 90.", sql: "UPDATE resources SET costPerHour = 90 WHERE lastName = 'Brandt'", ends: asks}
