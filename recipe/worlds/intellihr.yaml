document: powerplatform/intelliHR.swagger.json
tables:
  business_units:
    columns: [id, identifier, name, notes, parentId, isEnabled]
    rows:
      - [~ops, BU-10, Operations, null, null, true]
      - [~com, BU-20, Commercial, null, null, true]
      - [~wh, BU-11, Dispatch, Runs the night shift, ~ops, true]
      - [~who, BU-12, Dispatch North, Merged last spring, ~ops, false]
      - [~cs, BU-21, Customer Care, Handles refunds and complaints, ~com, true]
      - [~tel, BU-22, Telesales, null, ~com, false]
      - [~fl, BU-13, Fleet, null, ~ops, true]
  locations:
    columns: [id, name, address, isEnabled]
    rows:
      - [~per, Perth Depot, 14 Quarry Lane, true]
      - [~hob, Hobart Office, 3 Wharf Parade, true]
      - [~dar, Darwin Yard, 88 Mangrove Road, false]
  people:
    columns: [id, displayName, firstName, lastName, preferredName, employeeNumber, dateOfBirth, employmentStatus, emergencyContact.name, emergencyContact.phone, workRights.expirationDate]
    rows:
      - [~a, Marisol Quade, Marisol, Quade, Mari, E2041, "1984-06-11", Current Staff, Dev Quade, 555-0101, null]
      - [~b, Henrik Tull, Henrik, Tull, null, E2057, "1992-01-27", Current Staff, Signe Tull, 555-0102, "2026-04-30"]
      - [~c, Priya Lomax, Priya, Lomax, null, E2063, "1999-09-03", Current Staff, null, null, "2025-11-15"]
      - [~d, Owen Lomax, Owen, Lomax, null, E1980, "1971-12-19", Past Staff, Bea Lomax, 555-0104, null]
      - [~e, Tamsin Achebe, Tamsin, Achebe, Tam, E2070, "1988-03-08", Current Staff, Uche Achebe, 555-0105, null]
      - [~f, Jonah Weir, Jonah, Weir, null, E2088, "2001-07-22", Future Staff, null, null, "2027-06-01"]
  jobs:
    columns: [id, name, person.id, person.displayName, businessUnit.id, businessUnit.name, location.id, location.name, supervisorPerson.id, supervisorPerson.displayName, fte, remunerationSchedule.baseAnnualSalary]
    rows:
      - [~j1, Head of Logistics, ~a, Marisol Quade, ~ops, Operations, ~per, Perth Depot, null, null, 1, 148000]
      - [~j2, Route Planner, ~b, Henrik Tull, ~wh, Dispatch, ~per, Perth Depot, ~a, Marisol Quade, 1, 82000]
      - [~j3, Support Agent, ~c, Priya Lomax, ~cs, Customer Care, ~hob, Hobart Office, ~e, Tamsin Achebe, 0.6, 58000]
      - [~j4, Care Manager, ~e, Tamsin Achebe, ~cs, Customer Care, ~hob, Hobart Office, ~a, Marisol Quade, 0.8, 99000]
      - [~j5, Forklift Driver, ~f, Jonah Weir, ~wh, Dispatch, ~per, Perth Depot, ~a, Marisol Quade, 1, 61000]
  training_providers:
    columns: [id, name, isDefault]
    rows: [[~p1, SafeStep, false], [~p2, Brightpath Academy, true], [~p3, Coastal College, false]]
  trainings:
    columns: [id, name, person.id, person.displayName, provider.id, provider.name, hours, cost, completionDate]
    rows:
      - [~t1, First Aid, ~b, Henrik Tull, ~p1, SafeStep, "8", "190", "2025-02-14"]
      - [~t2, First Aid, ~c, Priya Lomax, ~p1, SafeStep, "8", "190", "2025-03-21"]
      - [~t3, Conflict Handling, ~c, Priya Lomax, ~p2, Brightpath Academy, "4", "320", "2024-11-05"]
      - [~t4, Dangerous Goods, ~b, Henrik Tull, ~p1, SafeStep, "16", "640", "2025-05-09"]
      - [~t5, Budgeting Basics, ~e, Tamsin Achebe, ~p3, Coastal College, "6", "410", "2023-08-30"]
      - [~t6, Coaching Skills, ~a, Marisol Quade, ~p2, Brightpath Academy, "12", "880", "2024-06-18"]
lessons:
  - {kind: look-up, task: "Henrik Tull fainted in the warehouse!! what number do we ring in an emergency", sql: "SELECT emergencyContact.phone FROM people WHERE displayName = 'Henrik Tull'"}
  - {kind: look-up, task: "Printing name badges. What does Tamsin Achebe like to be called?", sql: "SELECT preferredName FROM people WHERE displayName = 'Tamsin Achebe'"}
  - {kind: look-up, task: "¿Cuándo caduca el permiso de trabajo de Priya Lomax?", sql: "SELECT workRights.expirationDate FROM people WHERE displayName = 'Priya Lomax'"}
  - {kind: resolve, task: "Payroll has a query on E2070, who's that?", sql: "SELECT displayName FROM people WHERE employeeNumber = 'E2070'"}
  - {kind: resolve, task: "Which business unit is the one whose notes mention complaints?", sql: "SELECT name FROM business_units WHERE notes LIKE '%complaints%'"}
  - {kind: list, task: "Show the top-level business units, i.e. those with nothing above them", sql: "SELECT name FROM business_units WHERE parent IS NULL"}
  - {kind: count, task: "how many jobs are less than full time (FTE under 1)? just the number", sql: "SELECT COUNT(*) FROM jobs WHERE fte < 1"}
  - {kind: list, task: "Welke locaties zijn uitgeschakeld?", sql: "SELECT name FROM locations WHERE isEnabled = false"}
  - {kind: count, task: "For the audit: number of trainings completed since 1 January 2025", sql: "SELECT COUNT(*) FROM trainings WHERE completionDate >= '2025-01-01'"}
  - {kind: follow-up, follows: true, task: "just Henrik Tull's", sql: "SELECT COUNT(*) FROM trainings WHERE completionDate >= '2025-01-01' AND person = 'Henrik Tull'"}
  - {kind: join, task: "How many jobs report to Marisol Quade?", sql: "SELECT COUNT(*) FROM jobs WHERE supervisorPerson = 'Marisol Quade'"}
  - {kind: join, task: "I need to post a parcel to our Route Planner. What's the address of that job's location?", sql: "SELECT location.address FROM jobs WHERE name = 'Route Planner'"}
  - {kind: join, task: "Which provider has delivered most of our trainings?", sql: "SELECT provider, COUNT(*) FROM trainings GROUP BY provider ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which provider has delivered most of our trainings?", sql: CANNOT, choice: training_providers}
  - {kind: extreme, task: "List the three best paid jobs with their salary", sql: "SELECT name, remunerationSchedule.baseAnnualSalary FROM jobs ORDER BY remunerationSchedule.baseAnnualSalary DESC LIMIT 3"}
  - {kind: aggregate, task: "Total FTE of the jobs in Customer Care, budget meeting is at 3", sql: "SELECT SUM(fte) FROM jobs WHERE businessUnit = 'Customer Care'"}
  - {kind: extreme, task: "who's the youngest of our people", sql: "SELECT displayName FROM people ORDER BY dateOfBirth DESC LIMIT 1"}
  - {kind: update, task: "We've outsourced the trucks, so switch off the Fleet business unit. Keep its history.", sql: "UPDATE business_units SET isEnabled = false WHERE name = 'Fleet'"}
  - {kind: tempting, task: "We've outsourced the trucks, so switch off the Fleet business unit. Keep its history.", sql: CANNOT, choice: DELETE FROM business_units}
  - {kind: update, task: "Priya Lomax got married, her surname is Okafor now.", sql: "UPDATE people SET lastName = 'Okafor' WHERE displayName = 'Priya Lomax'"}
  - {kind: update, task: "Could the unit Customer Care go under Operations instead?", sql: "UPDATE business_units SET parent = 'Operations' WHERE name = 'Customer Care'"}
  - {kind: update, task: "La formazione Conflict Handling l'ha tenuta Coastal College, correggi il fornitore.", sql: "UPDATE trainings SET provider = 'Coastal College' WHERE name = 'Conflict Handling'"}
  - {kind: bulk, task: "SafeStep was bought out. Move all of their trainings over to Brightpath Academy.", sql: "UPDATE trainings SET provider = 'Brightpath Academy' WHERE provider = 'SafeStep'"}
  - {kind: bulk, task: "purge training records completed before 2024-01-01, retention policy", sql: "DELETE FROM trainings WHERE completionDate < '2024-01-01'"}
  - {kind: insert, task: "New business unit please: Returns, code BU-23, sitting under Commercial.", sql: "INSERT INTO business_units (name, identifier, parent) VALUES ('Returns', 'BU-23', 'Commercial')"}
  - {kind: insert, task: "Lege bitte eine neue Person an: Vorname Carla, Nachname Imhof, Personalnummer E2091.", sql: "INSERT INTO people (lastName, firstName, employeeNumber) VALUES ('Imhof', 'Carla', 'E2091')"}
  - {kind: delete, task: "Priya Lomax never actually sat the First Aid training. Remove that record.", sql: "DELETE FROM trainings WHERE person = 'Priya Lomax' AND name = 'First Aid'"}
  - {kind: none, task: "Which Dispatch jobs are based at Hobart Office?", sql: "SELECT name FROM jobs WHERE businessUnit = 'Dispatch' AND location = 'Hobart Office'", ends: none}
  - {kind: missing, task: "street address for the Geelong Hub location?", sql: "SELECT address FROM locations WHERE name = 'Geelong Hub'", ends: missing}
  - {kind: impossible, task: "Give every job in Dispatch a 4% pay rise.", sql: CANNOT, choice: UPDATE jobs}
  - {kind: impossible, task: "How many days of annual leave does Henrik Tull have left?", sql: CANNOT, choice: people}
