document: powerplatform/Iconfirm.swagger.json
tables:
  systems:
    columns: [id, name, serviceDescription, systemOwner.name, dataBreachContact.phone, address.country, dataProcessingAgreementInPlace, dpiaPerformed, privacyDataStoredOutsideEU, estimatedAmountOfRecords, dataHandlerAgreementExpiry]
    rows:
      - [11, PayNest, Salary runs and payslips, Runa Dahl, "+47 555 0111", Norway, true, true, false, 1400, "2026-08-31"]
      - [12, PayNest Archive, Old payslips kept for audits, Runa Dahl, "+47 555 0112", Norway, false, false, false, 9000, null]
      - [13, MailFinch, Sends the newsletter, Omar Lind, "+1 555 0113", Canada, true, false, true, 86000, "2025-11-30"]
      - [14, HireLoop, Applicant tracking, Runa Dahl, "+353 555 0114", Ireland, true, true, false, 5200, "2027-02-28"]
      - [15, ChatHarbor, Live chat widget, Omar Lind, "+1 555 0115", Canada, false, false, true, 31000, null]
  processes:
    columns: [id, name, processOwnerName, processOwnerEmail, estimatedAmountRegistered, dpiaInPlace, specialCategoriesOfPersonalData, processingChildrenData, datasets]
    rows:
      - [21, Sick Leave Follow-up, Runa Dahl, runa@example.com, 300, true, true, false, [Health, Employment]]
      - [22, Loyalty Club, Omar Lind, omar@example.com, 64000, false, false, false, [Contact, Purchases]]
      - [23, Summer Camp Signup, Tea Moen, tea@example.com, 850, false, true, true, [Contact, Health]]
      - [24, Camera Surveillance, Omar Lind, omar@example.com, 12000, true, false, true, [Footage]]
  customtasks:
    columns: [id, name, status, duedAt, assignedTo.name, relatedEntityName]
    rows:
      - [31, Renew supplier contract, Active, "2025-10-15", Omar Lind, MailFinch]
      - [32, Purge old applicants, New, "2025-07-01", Runa Dahl, HireLoop]
      - [33, Review door signs, Closed, "2025-03-10", Omar Lind, Camera Surveillance]
      - [34, Collect parental consent, Active, "2025-05-20", Tea Moen, Summer Camp Signup]
      - [35, Check access rights, New, "2025-09-05", Omar Lind, PayNest]
  incidents:
    columns: [id, title, status, discovered, riskLevel, responsiblePersonName, natureOfBreach, distributeToAuthority, distributeInternally]
    rows:
      - [41, Lost laptop, InProgress, "2025-04-02", High, Runa Dahl, Left on the airport train, true, true]
      - [42, Misdirected payslip, Completed, "2025-01-17", Low, Runa Dahl, Sent to a namesake, false, true]
      - [43, Open CC list, New, "2025-05-06", Medium, null, Addresses shown to all readers, false, false]
      - [44, Phishing wave, Completed, "2024-11-21", High, Omar Lind, Two mailboxes taken over, true, true]
      - [45, Printer tray find, Discarded, "2025-02-11", Low, Tea Moen, Pages turned out blank, false, false]
      - [46, Lost badge, New, "2025-05-09", Low, Runa Dahl, Dropped in the car park, false, true]
  records:
    columns: [recordId, reference, recordStatus, privacyData.name, privacyData.email, isManualConsent, created]
    rows:
      - [~r1, CN-5001, Confirmed, Elin Strand, elin@example.com, false, "2025-01-12"]
      - [~r2, CN-5002, Pending, Jonas Wiik, jonas@example.com, false, "2024-10-03"]
      - [~r3, CN-5003, Confirmed, Priya Holm, priya@example.com, true, "2025-03-22"]
      - [~r4, CN-5004, Pending, Leo Aune, leo@example.com, true, "2024-12-09"]
      - [~r5, CN-5005, Pending, Nora Eide, nora@example.com, false, "2025-04-30"]
lessons:
  - {kind: look-up, task: "If MailFinch leaks our data, what number do I ring?", sql: "SELECT dataBreachContact.phone FROM systems WHERE name = 'MailFinch'"}
  - {kind: look-up, task: "Procurement is asking when our data agreement for HireLoop runs out.", sql: "SELECT dataHandlerAgreementExpiry FROM systems WHERE name = 'HireLoop'"}
  - {kind: look-up, task: "what's the deadline on the custom task Purge old applicants", sql: "SELECT duedAt FROM customtasks WHERE name = 'Purge old applicants'"}
  - {kind: look-up, task: "Wie viele Personen sind im Prozess Loyalty Club ungefähr registriert?", sql: "SELECT estimatedAmountRegistered FROM processes WHERE name = 'Loyalty Club'"}
  - {kind: resolve, task: "Who's handling the incident where something was left on the airport train?", sql: "SELECT responsiblePersonName FROM incidents WHERE natureOfBreach = 'Left on the airport train'"}
  - {kind: resolve, task: "priya@example.com wrote in this morning, a bit annoyed. What state is her consent record in?", sql: "SELECT recordStatus FROM records WHERE privacyData.email = 'priya@example.com'"}
  - {kind: list, task: "Audit's next week. Which systems store personal data outside the EU without a processing agreement in place?", sql: "SELECT name FROM systems WHERE privacyDataStoredOutsideEU = true AND dataProcessingAgreementInPlace = false"}
  - {kind: count, task: "How many custom tasks has Omar Lind got that aren't closed?", sql: "SELECT COUNT(*) FROM customtasks WHERE assignedTo = 'Omar Lind' AND status != 'Closed'"}
  - {kind: list, task: "Quali processi trattano dati di bambini e non hanno ancora una DPIA?", sql: "SELECT name FROM processes WHERE processingChildrenData = true AND dpiaInPlace = false"}
  - {kind: list, task: "Show me the incidents discovered after 1 March 2025.", sql: "SELECT title FROM incidents WHERE discovered > '2025-03-01'"}
  - {kind: follow-up, follows: true, task: "and which of those are low risk?", sql: "SELECT title FROM incidents WHERE discovered > '2025-03-01' AND riskLevel = 'Low'"}
  - {kind: count, task: "For the annual report, no details needed: how many incidents went to the authority?", sql: "SELECT COUNT(*) FROM incidents WHERE distributeToAuthority = true"}
  - {kind: join, task: "Which systems does Runa Dahl own?", sql: "SELECT name FROM systems WHERE systemOwner = 'Runa Dahl'"}
  - {kind: join, task: "Who has the most custom tasks on their plate?", sql: "SELECT assignedTo, COUNT(*) FROM customtasks GROUP BY assignedTo ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "Name the system that holds the most records.", sql: "SELECT name FROM systems ORDER BY estimatedAmountOfRecords DESC LIMIT 1"}
  - {kind: aggregate, task: "Legal wants a rough figure: total estimated records across our systems based in Canada?", sql: "SELECT SUM(estimatedAmountOfRecords) FROM systems WHERE address.country = 'Canada'"}
  - {kind: nested, task: "which processes use the Health dataset?", sql: "SELECT name FROM processes WHERE datasets = 'Health'"}
  - {kind: update, task: "It turns out it was taken, so retitle the incident Lost laptop to Stolen laptop.", sql: "UPDATE incidents SET title = 'Stolen laptop' WHERE title = 'Lost laptop'"}
  - {kind: update, task: "Could you put \"Badge blocked at reception\" as the action taken on the Lost badge incident? Leave the rest.", sql: "UPDATE incidents SET actionDescription = 'Badge blocked at reception' WHERE title = 'Lost badge'"}
  - {kind: update, task: "The logs show that the Phishing wave incident actually occurred on 18 November 2024. Please correct that.", sql: "UPDATE incidents SET occurredDate = '2024-11-18' WHERE title = 'Phishing wave'"}
  - {kind: update, task: "Incident 43 : mets « Erreur humaine » comme analyse, merci.", sql: "UPDATE incidents SET analysisDescription = 'Erreur humaine' WHERE id = 43"}
  - {kind: action, task: "Elin Strand has withdrawn her consent, so revoke her record.", sql: "CALL revoke() ON records WHERE privacyData.name = 'Elin Strand'"}
  - {kind: tempting, task: "Elin Strand has withdrawn her consent, so revoke her record.", sql: CANNOT, choice: INSERT INTO records}
  - {kind: action, task: "The citizen on record CN-5005 has moved. Update their city to Bergen.", sql: "CALL updatecitizen(city = 'Bergen') ON records WHERE reference = 'CN-5005'"}
  - {kind: bulk, task: "Spring cleaning: revoke every pending record created before 1 January 2025.", sql: "CALL revoke() ON records WHERE recordStatus = 'Pending' AND created < '2025-01-01'"}
  - {kind: bulk, task: "On all discarded incidents, set the analysis to \"False alarm\".", sql: "UPDATE incidents SET analysisDescription = 'False alarm' WHERE status = 'Discarded'"}
  - {kind: insert, task: "Log an incident \"Unlocked cabinet\", discovered 12 May 2025. I'll fill in the rest after lunch.", sql: "INSERT INTO incidents (title, discoveredDate) VALUES ('Unlocked cabinet', '2025-05-12')"}
  - {kind: insert, task: "Registra un incidente nuevo titulado Wrong attachment.", sql: "INSERT INTO incidents (title) VALUES ('Wrong attachment')"}
  - {kind: none, task: "Are there high risk incidents still in status New? Which?", sql: "SELECT title FROM incidents WHERE riskLevel = 'High' AND status = 'New'", ends: none}
  - {kind: missing, task: "who owns the system LedgerOwl", sql: "SELECT systemOwner FROM systems WHERE name = 'LedgerOwl'", ends: missing}
  - {kind: impossible, task: "What do we pay per year for the ChatHarbor system?", sql: CANNOT, choice: systems}
  - {kind: impossible, task: "Make Tea Moen the responsible person for the incident Open CC list.", sql: CANNOT, choice: UPDATE incidents}
