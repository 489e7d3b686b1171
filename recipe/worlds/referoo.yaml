document: powerplatform/Referoo.swagger.json
tables:
  questionnaires:
    columns: [num, title, description]
    rows:
      - [41, Clinical Staff, For nurses and carers]
      - [42, Trades, Covers site safety and punctuality]
      - [43, Trades Short, Five questions only]
  teams:
    columns: [num, name, external_id]
    rows: [[7, Healthcare Desk, HC-01], [8, Construction Desk, CO-02], [9, Graduate Desk, null]]
  candidates:
    columns: [num, first_name, last_name, email, job, questionnairesNum, teamsNum, number_of_references_required, responded, declined, archived, notes]
    rows:
      - [301, Imogen, Sarr, isarr@example.com, Ward Nurse, 41, 7, 2, 2, 0, 0, Relocating from Cairns]
      - [302, Bruno, Keel, bkeel@example.com, Electrician, 42, 8, 3, 1, 1, 0, null]
      - [303, Wen, Dacosta, wdacosta@example.com, Ward Nurse, 41, 7, 2, 0, 0, 0, Prefers weekend shifts]
      - [304, Alma, Rourke, arourke@example.com, Scaffolder, 43, 8, 1, 1, 0, 1, Took another offer]
      - [305, Felix, Rourke, frourke@example.com, Electrician, 42, 8, 2, 0, 2, 0, null]
      - [306, Sunita, Brae, sbrae@example.com, Site Foreman, 42, 8, 3, 1, 0, 0, null]
  referees:
    columns: [num, name, email, phone, relationship, job_title, company, candidatesNum, reference_completed, ip_matches_candidate, marketing_opt_in]
    rows:
      - [811, Greta Holm, gholm@example.com, 555-0111, Manager, Charge Nurse, Lakeside Clinic, 301, 1, false, true]
      - [812, Tariq Bell, tbell@example.com, 555-0112, Colleague, Paramedic, Lakeside Clinic, 301, 1, false, false]
      - [813, Colm Yates, cyates@example.com, null, Manager, Owner, Voltway, 302, 1, true, false]
      - [814, Dina Prell, dprell@example.com, 555-0114, Client, Buyer, Northbuild, 302, 0, false, false]
      - [815, Hugo Amsel, hamsel@example.com, null, Manager, Matron, Fernhill Care, 303, 0, false, true]
      - [816, Petra Lunde, plunde@example.com, 555-0116, Colleague, Estimator, Northbuild, 306, 1, false, true]
      - [817, Ivo Stern, istern@example.com, 555-0117, Friend, Driver, Voltway, 302, 0, false, false]
  answers:
    columns: [_under, num, question, answer]
    rows:
      - [811, 1, Would you rehire them?, Without hesitation]
      - [811, 2, What could they improve?, Delegating on busy nights]
      - [813, 3, Would you rehire them?, Probably]
  accounts:
    columns: [num, first_name, last_name, position, email, phone, office_phone]
    rows:
      - [51, Lotte, Varga, Senior Recruiter, lvarga@example.com, 555-0151, 555-0160]
      - [52, Sam, Okoro, Resourcer, sokoro@example.com, 555-0152, null]
      - [53, Nils, Farrow, Resourcer, nfarrow@example.com, 555-0153, 555-0162]
lessons:
  - {kind: look-up, task: "Where does the referee Colm Yates work?", sql: "SELECT company FROM referees WHERE name = 'Colm Yates'"}
  - {kind: look-up, task: "Before I call her: how does Dina Prell know the candidate?", sql: "SELECT relationship FROM referees WHERE name = 'Dina Prell'"}
  - {kind: look-up, task: "what role is candidate Bruno Keel going for", sql: "SELECT job FROM candidates WHERE first_name = 'Bruno' AND last_name = 'Keel'"}
  - {kind: resolve, task: "Missed call from 555-0116, I think it's a referee. Who?", sql: "SELECT name FROM referees WHERE phone = '555-0116'"}
  - {kind: resolve, task: "Email of the candidate whose notes say something about weekend shifts", sql: "SELECT email FROM candidates WHERE notes LIKE '%weekend shifts%'"}
  - {kind: resolve, task: "Quel questionnaire parle de « site safety » dans sa description ?", sql: "SELECT title FROM questionnaires WHERE description LIKE '%site safety%'"}
  - {kind: list, task: "Compliance wants the referees who answered from the same IP as their candidate.", sql: "SELECT name FROM referees WHERE ip_matches_candidate = true"}
  - {kind: count, task: "How many referees still haven't completed their reference?", sql: "SELECT COUNT(*) FROM referees WHERE reference_completed = 0"}
  - {kind: follow-up, follows: true, task: "only counting the ones we have no phone for", sql: "SELECT COUNT(*) FROM referees WHERE reference_completed = 0 AND phone IS NULL"}
  - {kind: count, task: "Ilu kandydatów na stanowisko Electrician wymaga co najmniej 3 referencji?", sql: "SELECT COUNT(*) FROM candidates WHERE job = 'Electrician' AND number_of_references_required >= 3"}
  - {kind: list, task: "emails of unarchived candidates with zero responses so far, I'll chase them after lunch", sql: "SELECT email FROM candidates WHERE archived = 0 AND responded = 0"}
  - {kind: list, task: "Which recruiter accounts lack an office phone?", sql: "SELECT email FROM accounts WHERE office_phone IS NULL"}
  - {kind: join, task: "Name the referees of candidate 302.", sql: "SELECT name FROM referees WHERE candidatesNum = 302"}
  - {kind: aggregate, task: "Which job do we have the fewest candidates for?", sql: "SELECT job, COUNT(*) FROM candidates GROUP BY job ORDER BY COUNT(*) LIMIT 1"}
  - {kind: aggregate, task: "Referees span how many different companies?", sql: "SELECT COUNT(DISTINCT company) FROM referees"}
  - {kind: extreme, task: "Tell me which questionnaire was edited most recently", sql: "SELECT title FROM questionnaires ORDER BY updatedDate DESC LIMIT 1"}
  - {kind: nested, task: "The client is on the line. What did Greta Holm answer to the rehire question?", sql: "SELECT answer FROM answers WHERE referee = 'Greta Holm' AND question LIKE '%rehire%'"}
  - {kind: update, task: "Candidate Felix Rourke withdrew, archive him pls", sql: "UPDATE candidates SET archived = 1 WHERE first_name = 'Felix' AND last_name = 'Rourke'"}
  - {kind: update, task: "Two references will do for candidate sbrae@example.com, the client relaxed the rule.", sql: "UPDATE candidates SET number_of_references_required = 2 WHERE email = 'sbrae@example.com'"}
  - {kind: update, task: "Hugo Amsel's invite bounced. His address is really hugo.amsel@example.com", sql: "UPDATE referees SET email = 'hugo.amsel@example.com' WHERE name = 'Hugo Amsel'"}
  - {kind: tempting, task: "Hugo Amsel's invite bounced. His address is really hugo.amsel@example.com", sql: CANNOT, choice: DELETE FROM referees}
  - {kind: update, task: "Tariq Bell ist inzwischen Shift Supervisor, bitte die Berufsbezeichnung anpassen.", sql: "UPDATE referees SET job_title = 'Shift Supervisor' WHERE name = 'Tariq Bell'"}
  - {kind: bulk, task: "Northbuild rebranded as Norda Group. Fix the company on all its referees.", sql: "UPDATE referees SET company = 'Norda Group' WHERE company = 'Northbuild'"}
  - {kind: bulk, task: "We don't accept personal references any more: delete referees whose relationship is Friend.", sql: "DELETE FROM referees WHERE relationship = 'Friend'"}
  - {kind: insert, task: "Add candidate Nora Pike, npike@example.com, on questionnaire 41 with 2 references required. She starts soon.", sql: "INSERT INTO candidates (first_name, last_name, email, questionnairesNum, number_of_references_required) VALUES ('Nora', 'Pike', 'npike@example.com', 41, 2)"}
  - {kind: action, task: "Can you resend the email to referee Dina Prell? She says it got lost.", sql: "CALL email() ON referees WHERE name = 'Dina Prell'"}
  - {kind: delete, task: "Borra al referente Petra Lunde, nos lo ha pedido ella.", sql: "DELETE FROM referees WHERE name = 'Petra Lunde'"}
  - {kind: none, task: "Which referees from Voltway opted in to marketing?", sql: "SELECT name FROM referees WHERE company = 'Voltway' AND marketing_opt_in = true", ends: none}
  - {kind: missing, task: "phone number of referee Walter Quince", sql: "SELECT phone FROM referees WHERE name = 'Walter Quince'", ends: missing}
  - {kind: impossible, task: "Which candidates have fewer responses than the number of references they need?", sql: CANNOT, choice: candidates}
  - {kind: impossible, task: "What salary is candidate Imogen Sarr expecting?", sql: CANNOT, choice: candidates}
