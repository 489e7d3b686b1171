document: powerplatform/ForceManager_CRM.swagger.json
tables:
  users:
    columns: [id, name, lastName, email, phoneExtension, isActive, billable, lastPasswordChangeDate]
    rows:
      - [11, Marta, Quiroga, mquiroga@example.com, "204", true, true, "2025-04-02T08:00:00Z"]
      - [12, Henrik, Dahl, hdahl@example.com, "217", true, true, "2024-06-18T08:00:00Z"]
      - [13, Priya, Raman, praman@example.com, "231", true, false, "2025-01-27T08:00:00Z"]
      - [14, Colm, Feeney, cfeeney@example.com, "240", false, true, "2023-10-09T08:00:00Z"]
  account_statuses:
    columns: [id, description, won, lost]
    rows: [[21, Prospect, false, false], [22, Buying, true, false], [23, Churned, false, true]]
  account_types:
    columns: [id, description, visitCycle]
    rows: [[31, Pharmacy, 30], [32, Clinic, 60], [33, Wholesaler, 90]]
  accounts:
    columns: [id, name, statusId.id, statusId.value, typeId.id, typeId.value, salesRepId1.id, salesRepId1.value, city, phone, email, vatNumber, public, readOnly, comment, dateCreated]
    rows:
      - [101, Farmacia Alba, 22, Buying, 31, Pharmacy, 11, Marta, Valencia, 555-0201, alba@example.com, B4410273, true, false, Closed on Monday mornings, "2023-05-08T09:00:00Z"]
      - [102, Farmacia Alba Centro, 21, Prospect, 31, Pharmacy, 11, Marta, Valencia, 555-0202, null, B4410981, false, false, null, "2025-03-12T09:00:00Z"]
      - [103, Nordlys Medical, 22, Buying, 32, Clinic, 12, Henrik, Aarhus, 555-0203, nordlys@example.com, DK770215, true, true, Parking behind the water tower, "2022-11-21T09:00:00Z"]
      - [104, Medistock, 22, Buying, 33, Wholesaler, 14, Colm, Cork, 555-0204, medistock@example.com, IE902288, true, false, Wants pallets only, "2024-02-14T09:00:00Z"]
      - [105, Riverside Dental, 23, Churned, 32, Clinic, 14, Colm, Cork, 555-0205, riverside@example.com, null, false, false, Went to a cheaper rival, "2021-07-30T09:00:00Z"]
      - [106, Botica del Mar, 21, Prospect, 31, Pharmacy, 11, Marta, Alicante, null, botica@example.com, null, false, false, Met at the spring congress, "2025-05-05T09:00:00Z"]
      - [107, Greenleaf Physio, 21, Prospect, 32, Clinic, 13, Priya, Leeds, 555-0207, greenleaf@example.com, GB551907, true, false, null, "2025-01-16T09:00:00Z"]
  contacts:
    columns: [id, firstName, lasttName, accountId.id, accountId.value, email, phone1, birthday, marketingCommunications, comment]
    rows:
      - [201, Nuria, Bosch, 101, Farmacia Alba, nbosch@example.com, 555-0301, "1981-04-19", true, Signs the purchase orders]
      - [202, Iker, Lago, 101, Farmacia Alba, ilago@example.com, 555-0302, "1994-09-02", false, null]
      - [203, Signe, Holm, 103, Nordlys Medical, sholm@example.com, 555-0303, "1976-12-11", true, Head nurse]
      - [204, Aoife, Tierney, 104, Medistock, atierney@example.com, null, "1988-06-25", true, null]
      - [205, Declan, Moss, 105, Riverside Dental, null, 555-0305, null, true, Retiring soon]
      - [206, Signe, Vester, 103, Nordlys Medical, svester@example.com, 555-0306, "1990-02-07", false, null]
      - [207, Mads, Krog, 103, Nordlys Medical, mkrog@example.com, 555-0307, null, true, Runs the night shift]
lessons:
  - {kind: look-up, task: "What do I dial internally to get Priya?", sql: "SELECT phoneExtension FROM users WHERE name = 'Priya'"}
  - {kind: look-up, task: "I'm ten minutes from Nordlys Medical, any notes on that account I should know about?", sql: "SELECT comment FROM accounts WHERE name = 'Nordlys Medical'"}
  - {kind: look-up, task: "¿Cuál es el NIF de Farmacia Alba Centro? Es para la factura.", sql: "SELECT vatNumber FROM accounts WHERE name = 'Farmacia Alba Centro'"}
  - {kind: resolve, task: "missed call from 555-0207, which account is that", sql: "SELECT name FROM accounts WHERE phone = '555-0207'"}
  - {kind: resolve, task: "Which town is Medistok in?", sql: "SELECT city FROM accounts WHERE name = 'Medistok'"}
  - {kind: resolve, task: "Get me the email of the contact who runs the night shift.", sql: "SELECT email FROM contacts WHERE comment LIKE '%night shift%'"}
  - {kind: count, task: "Mailing goes out Friday. How many contacts at Nordlys Medical have opted in to marketing?", sql: "SELECT COUNT(*) FROM contacts WHERE accountId = 'Nordlys Medical' AND marketingCommunications = true"}
  - {kind: list, task: "Are we being billed for any deactivated users? Names, please.", sql: "SELECT name FROM users WHERE billable = true AND isActive = false"}
  - {kind: list, task: "Show the prospect accounts created after 1 March 2025.", sql: "SELECT name FROM accounts WHERE statusId.value = 'Prospect' AND dateCreated > '2025-03-01'"}
  - {kind: follow-up, follows: true, task: "which of them have no email?", sql: "SELECT name FROM accounts WHERE statusId.value = 'Prospect' AND dateCreated > '2025-03-01' AND email IS NULL"}
  - {kind: count, task: "Combien de comptes ne sont pas publics ?", sql: "SELECT COUNT(*) FROM accounts WHERE public = false"}
  - {kind: join, task: "Which accounts does Marta look after? I'm covering her holiday.", sql: "SELECT name FROM accounts WHERE salesRepId1.value = 'Marta'"}
  - {kind: join, task: "At which account do we know the most contacts?", sql: "SELECT accountId, COUNT(*) FROM contacts GROUP BY accountId ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Where does the contact atierney@example.com work?", sql: "SELECT accountId FROM contacts WHERE email = 'atierney@example.com'"}
  - {kind: extreme, task: "Security audit question: which active user has gone longest without changing their password?", sql: "SELECT name, lastPasswordChangeDate FROM users WHERE isActive = true ORDER BY lastPasswordChangeDate LIMIT 1"}
  - {kind: aggregate, task: "number of accounts per city", sql: "SELECT city, COUNT(*) FROM accounts GROUP BY city"}
  - {kind: update, task: "Greenleaf Physio signed this morning! Their status is Buying now.", sql: "UPDATE accounts SET statusId = 'Buying' WHERE name = 'Greenleaf Physio'"}
  - {kind: update, task: "nbosch@example.com doesn't want our marketing mails any more. Keep the contact, though.", sql: "UPDATE contacts SET marketingCommunications = false WHERE email = 'nbosch@example.com'"}
  - {kind: tempting, task: "nbosch@example.com doesn't want our marketing mails any more. Keep the contact, though.", sql: CANNOT, choice: DELETE FROM contacts}
  - {kind: update, task: "Could you lock the Riverside Dental account so nobody can edit it?", sql: "UPDATE accounts SET readOnly = true WHERE name = 'Riverside Dental'"}
  - {kind: update, task: "Il contatto Iker Lago ora lavora per Botica del Mar, aggiorna la sua azienda.", sql: "UPDATE contacts SET accountId = 'Botica del Mar' WHERE firstName = 'Iker' AND lasttName = 'Lago'"}
  - {kind: bulk, task: "The whole team should see the Pharmacy accounts in Valencia, so make them public.", sql: "UPDATE accounts SET public = true WHERE typeId.value = 'Pharmacy' AND city = 'Valencia'"}
  - {kind: bulk, task: "Legal says we have to wipe all contacts belonging to Riverside Dental. The account itself stays.", sql: "DELETE FROM contacts WHERE accountId = 'Riverside Dental'"}
  - {kind: insert, task: "Just left a promising visit. Log a new account, Hillcrest Vets in Galway, phone 555-0288.", sql: "INSERT INTO accounts (name, city, phone) VALUES ('Hillcrest Vets', 'Galway', '555-0288')"}
  - {kind: insert, task: "Leg bitte Lotte Faber als Kontakt bei Medistock an, E-Mail lfaber@example.com.", sql: "INSERT INTO contacts (firstName, lastName, accountId, email) VALUES ('Lotte', 'Faber', 'Medistock', 'lfaber@example.com')"}
  - {kind: delete, task: "Account 106 was entered by mistake, remove it.", sql: "DELETE FROM accounts WHERE id = 106"}
  - {kind: none, task: "Do we have wholesaler accounts in Aarhus? Which ones?", sql: "SELECT name FROM accounts WHERE typeId.value = 'Wholesaler' AND city = 'Aarhus'", ends: none}
  - {kind: missing, task: "I need the switchboard number of the account Oakfield Surgery.", sql: "SELECT phone FROM accounts WHERE name = 'Oakfield Surgery'", ends: missing}
  - {kind: impossible, task: "What salary is the user Henrik on?", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Swap the phone numbers of the accounts Medistock and Greenleaf Physio.", sql: CANNOT, choice: UPDATE accounts}
  - {kind: tempting, task: "Could you lock the Riverside Dental account so nobody can edit it?", sql: CANNOT, choice: DELETE FROM accounts}
