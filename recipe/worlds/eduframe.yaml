document: powerplatform/Eduframe.swagger.json
tables:
  categories:
    columns: [id, name, parent_id, is_published, courses_count, description]
    rows:
      - [1, Safety, null, true, 2, Required on building sites]
      - [2, Machinery, 1, true, 3, Driving and lifting]
      - [3, Office Skills, null, false, 1, null]
  courses:
    columns: [id, name, code, category_id, cost, cost_scheme, is_published, meta_description, created_at]
    rows:
      - [11, First Aid, FA-1, 1, "180", student, true, Bandages and resuscitation in one day, "2023-02-06T09:00:00Z"]
      - [12, First Aid Refresher, FA-2, 1, "95", student, true, Yearly half day, "2023-09-11T09:00:00Z"]
      - [13, Forklift Licence, MX-10, 2, "640", student, true, Pallets and ramps, "2024-01-22T09:00:00Z"]
      - [14, Crane Signals, MX-20, 2, "900", order, false, Hand signs for banksmen, "2024-11-04T09:00:00Z"]
      - [15, Scissor Lift, MX-30, 2, "320", student, true, Working at height, "2025-01-27T09:00:00Z"]
      - [16, Spreadsheet Basics, OF-1, 3, null, free, false, null, "2025-03-03T09:00:00Z"]
  accounts:
    columns: [id, name, email, phone, account_type, address.city, address.country]
    rows:
      - [21, Dijkman Bouw, office@example.com, 555-0141, business, Zwolle, NL]
      - [22, Dijkman Transport, planning@example.com, 555-0142, business, Deventer, NL]
      - [23, Kade Logistics, kade@example.com, null, business, Ghent, BE]
      - [24, Femke Roos, froos@example.com, 555-0177, personal, Zwolle, NL]
  users:
    columns: [id, first_name, last_name, email, employee_number, wants_newsletter, with_authentication, locale, roles, notes_user]
    rows:
      - [31, Femke, Roos, froos@example.com, null, true, true, nl, [student], null]
      - [32, Bram, Veldt, bveldt@example.com, E-204, false, true, nl, [teacher], Only teaches on Fridays]
      - [33, Sunna, Ketils, sketils@example.com, E-311, true, false, is, [student], Needs wheelchair access]
      - [34, Iker, Soler, isoler@example.com, E-118, false, true, es, [teacher, admin], null]
      - [35, Noor, Hamdi, nhamdi@example.com, E-420, true, false, en, [student], null]
      - [36, Joost, Kuiper, jkuiper@example.com, null, false, false, nl, [student], Pays by voucher]
  authentications:
    columns: [_under, id, user_id, uid, authentication_provider_id]
    rows: [[31, 61, 31, femke.r, 1], [32, 62, 32, bram.v, 1], [32, 63, 32, bram.old, 2], [34, 64, 34, iker.s, 2]]
  invoices:
    columns: [id, number, account_id, status, currency, total_incl, total_excl, total_open, opened_at, expiration_date]
    rows:
      - [41, F-2501, 21, paid, EUR, "1210", "1000", "0", "2025-01-06", "2025-02-05"]
      - [42, F-2502, 21, open, EUR, "774.4", "640", "400", "2025-02-17", "2025-03-19"]
      - [43, F-2503, 23, expired, GBP, "1089", "900", "1089", "2025-01-20", "2025-02-19"]
      - [44, F-2504, 24, paid, EUR, "217.8", "180", "0", "2025-02-03", "2025-03-05"]
      - [45, F-2505, 22, open, EUR, "387.2", "320", "387.2", "2025-03-10", "2025-04-09"]
      - [46, F-2506, 21, concept, EUR, "114.95", "95", "114.95", null, null]
  invoice_vats:
    columns: [id, name, percentage]
    rows: [[51, Standard, "21"], [52, Books, "9"], [53, Exempt, "0"]]
lessons:
  - {kind: look-up, task: "What number do I ring for the account Dijkman Transport? Their driver didn't show up.", sql: "SELECT phone FROM accounts WHERE name = 'Dijkman Transport'"}
  - {kind: look-up, task: "How much is still owed on invoice F-2502?", sql: "SELECT total_open FROM invoices WHERE number = 'F-2502'"}
  - {kind: look-up, task: "Wat kost de cursus Forklift Licence?", sql: "SELECT cost FROM courses WHERE name = 'Forklift Licence'"}
  - {kind: look-up, task: "by when does invoice F-2505 have to be paid", sql: "SELECT expiration_date FROM invoices WHERE number = 'F-2505'"}
  - {kind: resolve, task: "A booking form just says MX-20. Which course is that?", sql: "SELECT name FROM courses WHERE code = 'MX-20'"}
  - {kind: resolve, task: "One of our users needs wheelchair access according to the notes. Get me their email, the lift is broken.", sql: "SELECT email FROM users WHERE notes_user LIKE '%needs wheelchair access%'"}
  - {kind: resolve, task: "Which city is the account Kade Logistcs in?", sql: "SELECT address.city FROM accounts WHERE name = 'Kade Logistcs'"}
  - {kind: count, task: "How many business accounts do we have in NL? It's for the annual report.", sql: "SELECT COUNT(*) FROM accounts WHERE account_type = 'business' AND address.country = 'NL'"}
  - {kind: list, task: "Which courses aren't published yet?", sql: "SELECT name FROM courses WHERE is_published = false"}
  - {kind: follow-up, follows: true, task: "just the free ones", sql: "SELECT name FROM courses WHERE is_published = false AND cost_scheme = 'free'"}
  - {kind: count, task: "Combien d'utilisateurs ne veulent pas de la newsletter ?", sql: "SELECT COUNT(*) FROM users WHERE wants_newsletter = false"}
  - {kind: list, task: "Reminders go out today. Give me the numbers of open invoices that expire before 2025-04-01.", sql: "SELECT number FROM invoices WHERE status = 'open' AND expiration_date < '2025-04-01'"}
  - {kind: list, task: "emails of all users with the teacher role pls", sql: "SELECT email FROM users WHERE roles = 'teacher'"}
  - {kind: join, task: "A caller wants to know what courses we have under Machinery.", sql: "SELECT name FROM courses WHERE category = 'Machinery'"}
  - {kind: join, task: "Which account has had the most invoices from us, and how many?", sql: "SELECT account, COUNT(*) FROM invoices GROUP BY account ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which account has had the most invoices from us, and how many?", sql: CANNOT, choice: accounts}
  - {kind: join, task: "Invoice F-2503 bounced. What's the account email for it?", sql: "SELECT account.email FROM invoices WHERE number = 'F-2503'"}
  - {kind: join, task: "Zu welcher Kategorie gehört der Kurs Scissor Lift?", sql: "SELECT category FROM courses WHERE name = 'Scissor Lift'"}
  - {kind: aggregate, task: "What do Dijkman Bouw's invoices come to before VAT? I'm meeting them at two.", sql: "SELECT SUM(total_excl) FROM invoices WHERE account = 'Dijkman Bouw'"}
  - {kind: extreme, task: "Name the two courses we added most recently.", sql: "SELECT name FROM courses ORDER BY created_at DESC LIMIT 2"}
  - {kind: nested, task: "List the uids of the authentications of bveldt@example.com, he can't get in.", sql: "SELECT uid FROM authentications WHERE user = 'bveldt@example.com'"}
  - {kind: insert, task: "Please add a course Ladder Safety with code FA-7 in the category Safety.", sql: "INSERT INTO courses (name, category, code) VALUES ('Ladder Safety', 'Safety', 'FA-7')"}
  - {kind: insert, task: "Walk-in at the desk: register Lotte Smeets as a user, lsmeets@example.com. She'd like the newsletter.", sql: "INSERT INTO users (first_name, last_name, email, wants_newsletter) VALUES ('Lotte', 'Smeets', 'lsmeets@example.com', true)"}
  - {kind: insert, task: "Cria uma taxa de IVA chamada Catering, com 13 por cento.", sql: "INSERT INTO invoice_vats (name, percentage) VALUES ('Catering', 13)"}
  - {kind: insert, task: "Can we have a category Welding below Machinery?", sql: "INSERT INTO categories (name, parent) VALUES ('Welding', 'Machinery')"}
  - {kind: delete, task: "Remove the authentication bram.old from bveldt@example.com, his other one stays.", sql: "DELETE FROM authentications WHERE user = 'bveldt@example.com' AND uid = 'bram.old'"}
  - {kind: none, task: "Do we have any paid invoices in GBP?", sql: "SELECT number FROM invoices WHERE status = 'paid' AND currency = 'GBP'", ends: none}
  - {kind: missing, task: "what's the code of the course Asbestos Awareness", sql: "SELECT code FROM courses WHERE name = 'Asbestos Awareness'", ends: missing}
  - {kind: ambiguous, task: "Get me the phone number of the Dijkman account.", sql: "SELECT phone FROM accounts WHERE name = 'Dijkman'", ends: asks}
  - {kind: impossible, task: "What's the date of birth of the user nhamdi@example.com? It has to go on the certificate.", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Which invoices have an open amount that's lower than their total?", sql: CANNOT, choice: invoices}
