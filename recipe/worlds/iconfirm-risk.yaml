document: powerplatform/Iconfirm.swagger.json
tables:
  recipientcustomer:
    columns: [id, name, orgNo, email, serviceDescription, address.city, dataProcessingAgreementInPlace, specialCategoriesOfPersonalData, dataBreachNotificationTime, dataHandlerAgreementExpiry]
    rows:
      - [61, Fjellby Dental, "910000111", post@fjellby.example.com, Hosting of patient journals, Bergen, true, true, 24, "2026-02-28"]
      - [62, Fjellby Dental Lab, "910000222", lab@fjellby.example.com, Order portal, Bergen, false, true, 48, null]
      - [63, Kestrel Freight, "910000333", office@kestrel.example.com, Tracking of lorry drivers, Oslo, true, false, 72, "2025-09-30"]
      - [64, Rowan Books, "910000444", shop@rowan.example.com, Web shop operations, Tromsø, false, false, 72, null]
      - [65, Solvik Gym, "910000555", null, Member register, Oslo, true, true, 36, "2027-05-31"]
  riskassessments:
    columns: [id, name, isDraft, riskAssessmentVersion, relatedEntityType, responsiblePerson.name, otherNotes, created, modified]
    rows:
      - [71, Home Office, false, 4, Process, Siri Bakke, Screens visible to family, "2023-03-14", "2025-02-02"]
      - [72, Cloud Backup, true, 1, Recipient, Amir Foss, Restore was never tried, "2025-04-08", "2025-04-09"]
      - [73, Cloud Backup Legacy, false, 3, Recipient, Amir Foss, null, "2022-06-20", "2023-01-16"]
      - [74, Visitor Log, true, 2, Process, Siri Bakke, Paper book at reception, "2024-10-01", "2025-05-19"]
      - [75, Fleet Phones, false, 1, Recipient, Amir Foss, null, "2024-02-12", "2024-02-27"]
  dpia:
    columns: [id, name, isDraft, dpiaVersion, serviceDescription, responsiblePerson.name, responsibleLeader.name, isUsingNewTechnology, processingOnLargeScale, processingIncludesSystematicMonitoring, processingIncludesAutomatedDecisions]
    rows:
      - [81, Face Entry, true, 1, Opens doors by camera, Amir Foss, Greta Ulv, true, false, true, true]
      - [82, Credit Scoring, false, 3, Rates instalment buyers, Siri Bakke, Greta Ulv, false, true, false, true]
      - [83, Driver Telemetry, false, 2, Logs speed and braking, Amir Foss, Nils Rye, true, true, true, false]
      - [84, Staff Survey, true, 1, Yearly mood questionnaire, Siri Bakke, Greta Ulv, false, false, false, false]
  processing_definitions:
    columns: [id, name, currentVersion, cosignersRequired, requiredNumberOfCosigners, canCreate, tag]
    rows:
      - [~d1, Class Photos, "3", true, 2, true, school]
      - [~d2, Field Trips, "1", true, 1, true, school]
      - [~d3, Product News, "5", false, 0, true, marketing]
      - [~d4, Prize Draw, "2", false, 0, false, marketing]
lessons:
  - {kind: look-up, task: "How quickly do we have to tell the customer Kestrel Freight about a breach?", sql: "SELECT dataBreachNotificationTime FROM recipientcustomer WHERE name = 'Kestrel Freight'"}
  - {kind: look-up, task: "I need a manager's signature. Which leader answers for the Driver Telemetry DPIA?", sql: "SELECT responsibleLeader FROM dpia WHERE name = 'Driver Telemetry'"}
  - {kind: look-up, task: "how many people have to co-sign Class Photos", sql: "SELECT requiredNumberOfCosigners FROM processing_definitions WHERE name = 'Class Photos'"}
  - {kind: look-up, task: "Ist die Risikobewertung Visitor Log noch ein Entwurf?", sql: "SELECT isDraft FROM riskassessments WHERE name = 'Visitor Log'"}
  - {kind: resolve, task: "Accounting sent me org number 910000444 and nothing else. Which customer?", sql: "SELECT name FROM recipientcustomer WHERE orgNo = '910000444'"}
  - {kind: resolve, task: "Which risk assessment had that note about a paper book?", sql: "SELECT name FROM riskassessments WHERE otherNotes LIKE '%paper book%'"}
  - {kind: resolve, task: "What version is the Credit Scorring DPIA at?", sql: "SELECT dpiaVersion FROM dpia WHERE name = 'Credit Scorring'"}
  - {kind: list, task: "The inspector comes on Monday, so list the customers we have no data processing agreement with.", sql: "SELECT name FROM recipientcustomer WHERE dataProcessingAgreementInPlace = false"}
  - {kind: follow-up, follows: true, task: "narrow it to those with special categories of data", sql: "SELECT name FROM recipientcustomer WHERE dataProcessingAgreementInPlace = false AND specialCategoriesOfPersonalData = true"}
  - {kind: count, task: "How many DPIAs are past the draft stage and involve automated decisions?", sql: "SELECT COUNT(*) FROM dpia WHERE isDraft = false AND processingIncludesAutomatedDecisions = true"}
  - {kind: list, task: "Which risk assessments has nobody touched since before 1 June 2024? They're due a review.", sql: "SELECT name FROM riskassessments WHERE modified < '2024-06-01'"}
  - {kind: list, task: "Quelles DPIA portent sur une surveillance systématique à grande échelle ?", sql: "SELECT name FROM dpia WHERE processingIncludesSystematicMonitoring = true AND processingOnLargeScale = true"}
  - {kind: list, task: "the mail merge choked, which customers have no email?", sql: "SELECT name FROM recipientcustomer WHERE email IS NULL"}
  - {kind: count, task: "Count the processing definitions tagged marketing, please.", sql: "SELECT COUNT(*) FROM processing_definitions WHERE tag = 'marketing'"}
  - {kind: join, task: "Siri Bakke goes on leave soon. Which draft risk assessments is she responsible for?", sql: "SELECT name FROM riskassessments WHERE responsiblePerson = 'Siri Bakke' AND isDraft = true"}
  - {kind: join, task: "Which leader is responsible for the most DPIAs?", sql: "SELECT responsibleLeader, COUNT(*) FROM dpia GROUP BY responsibleLeader ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "Qual é a avaliação de risco (risk assessment) criada mais recentemente?", sql: "SELECT name FROM riskassessments ORDER BY created DESC LIMIT 1"}
  - {kind: aggregate, task: "For the on-call handbook: what's the shortest breach notification time we've promised any customer?", sql: "SELECT MIN(dataBreachNotificationTime) FROM recipientcustomer"}
  - {kind: nested, task: "I'm travelling anyway and could drop by. Customers in Oslo?", sql: "SELECT name FROM recipientcustomer WHERE address.city = 'Oslo'"}
  - {kind: tempting, task: "how many people have to co-sign Class Photos", sql: CANNOT, choice: records}
  - {kind: none, task: "Which DPIAs under the leader Nils Rye are still drafts?", sql: "SELECT name FROM dpia WHERE responsibleLeader = 'Nils Rye' AND isDraft = true", ends: none}
  - {kind: missing, task: "Read me the notes on the risk assessment Canteen Payments.", sql: "SELECT otherNotes FROM riskassessments WHERE name = 'Canteen Payments'", ends: missing}
  - {kind: impossible, task: "How much revenue did the customer Solvik Gym bring us?", sql: CANNOT, choice: recipientcustomer}
  - {kind: impossible, task: "In which DPIAs is the responsible person the same as the responsible leader?", sql: CANNOT, choice: dpia}
