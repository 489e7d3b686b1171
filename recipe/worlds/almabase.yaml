document: powerplatform/Almabase.swagger.json
tables:
  funds:
    columns: [id, name, is_default, is_other_fund, external_database_id]
    rows:
      - [11, Library Fund, true, false, F-LIB]
      - [12, Library Fund 2019, false, false, F-LIB19]
      - [13, Rowing Boathouse, false, false, null]
      - [14, Hardship Grants, false, true, F-HARD]
  pages:
    columns: [id, name]
    rows: [[21, Spring Appeal], [22, Giving Day], [23, Class Challenge]]
  profiles:
    columns: [id, first_name, last_name, formatted_name, is_registered, external_database_id]
    rows:
      - [31, Odile, Marsh, Odile Marsh, true, A-7701]
      - [32, Ravi, Thorne, Ravi Thorne, true, A-7702]
      - [33, Greta, Thorne, Greta Thorne, false, null]
      - [34, Felix, Amadi, Felix Amadi, false, A-7704]
      - [35, Suki, Brennan, Suki Brennan, true, A-7705]
      - [36, Paolo, Wirth, Paolo Wirth, false, null]
  email_addresses:
    columns: [_under, id, address, is_primary, is_login_email, is_verified, status]
    rows:
      - [31, 41, odile@example.com, true, true, true, contactable]
      - [31, 42, o.marsh@old.example.com, false, false, false, hard_bounce]
      - [32, 43, ravi@example.com, true, false, true, contactable]
      - [32, 44, thorne@work.example.com, false, true, true, contactable]
      - [34, 45, felix@example.com, true, true, false, soft_bounce]
  gifts:
    columns: [id, status, donor_name, donor_email, amount, mode, is_anonymous, exclude_from_leaderboard, page.id, page.name, completed_at, batch_number, note]
    rows:
      - [501, completed, Odile Marsh, odile@example.com, 250, online, false, false, 21, Spring Appeal, "2025-03-12T10:00:00Z", null, For the map room]
      - [502, completed, Ravi Thorne, ravi@example.com, 1200, offline_cheque, true, false, 22, Giving Day, "2025-05-06T10:00:00Z", B-14, Employer will match]
      - [503, completed, Felix Amadi, felix@example.com, 40, offline_cash, false, false, 22, Giving Day, "2025-05-06T15:00:00Z", null, null]
      - [504, completed, Odile Marsh, odile@example.com, 600, online, false, false, 22, Giving Day, "2025-05-07T10:00:00Z", null, null]
      - [505, completed, Suki Brennan, suki@example.com, 75, online, true, true, 23, Class Challenge, "2024-11-19T10:00:00Z", null, Lost a bet]
      - [506, completed, Paolo Wirth, paolo@example.com, 5000, offline_cheque, false, false, 21, Spring Appeal, "2025-04-02T10:00:00Z", B-12, From the sale of a piano]
  eventsx:
    columns: [id, name, start_datetime, end_datetime, timezone, description, external_registration_url]
    rows:
      - [61, Harbour Dinner, "2025-09-12T18:00:00Z", "2025-09-12T23:00:00Z", Europe/Lisbon, Black tie with a jazz trio, "https://tickets.example.com/harbour"]
      - [62, Mentor Breakfast, "2025-06-03T07:00:00Z", "2025-06-03T09:00:00Z", Europe/London, Graduates meet finalists, null]
      - [63, Reunion Weekend, "2025-10-17T12:00:00Z", "2025-10-19T15:00:00Z", Europe/London, Campus tours and a regatta, null]
  contact_persons:
    columns: [_under, id, name, email, phone_number]
    rows:
      - [61, 71, Ines Falk, ines@example.com, "+12025550181"]
      - [63, 72, Tom Adeyemi, tom@example.com, "+12025550182"]
      - [63, 73, Wanda Kerr, wanda@example.com, null]
lessons:
  - {kind: look-up, task: "When does Harbour Dinner wrap up? I have to book the taxis.", sql: "SELECT end_datetime FROM eventsx WHERE name = 'Harbour Dinner'"}
  - {kind: look-up, task: "How did the donor pay for gift 506?", sql: "SELECT mode FROM gifts WHERE id = 506"}
  - {kind: look-up, task: "Où est-ce qu'on s'inscrit pour Harbour Dinner ? Il me faut le lien.", sql: "SELECT external_registration_url FROM eventsx WHERE name = 'Harbour Dinner'"}
  - {kind: resolve, task: "Finance keeps quoting F-HARD at me. Which fund is that?", sql: "SELECT name FROM funds WHERE external_database_id = 'F-HARD'"}
  - {kind: resolve, task: "who gave the gift with the note about selling a piano", sql: "SELECT donor_name FROM gifts WHERE note LIKE '%piano%'"}
  - {kind: count, task: "How many alumni profiles haven't registered yet?", sql: "SELECT COUNT(*) FROM profiles WHERE is_registered = false"}
  - {kind: list, task: "Thank-you letters go out Friday. Who made completed gifts by cheque?", sql: "SELECT donor_name FROM gifts WHERE status = 'completed' AND mode = 'offline_cheque'"}
  - {kind: follow-up, follows: true, task: "skip the anonymous ones", sql: "SELECT donor_name FROM gifts WHERE status = 'completed' AND mode = 'offline_cheque' AND is_anonymous = false"}
  - {kind: count, task: "Ile darowizn o statusie completed przekroczyło kwotę 500?", sql: "SELECT COUNT(*) FROM gifts WHERE status = 'completed' AND amount > 500"}
  - {kind: list, task: "Give me the events starting after 1 September 2025 that have no external registration link.", sql: "SELECT name FROM eventsx WHERE start_datetime > '2025-09-01' AND external_registration_url IS NULL"}
  - {kind: join, task: "Which giving page has had the most completed gifts?", sql: "SELECT page, COUNT(*) FROM gifts WHERE status = 'completed' GROUP BY page ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which giving page has had the most completed gifts?", sql: CANNOT, choice: pages}
  - {kind: join, task: "What did the completed gifts on Giving Day add up to? The dean's speech is in an hour.", sql: "SELECT SUM(amount) FROM gifts WHERE status = 'completed' AND page = 'Giving Day'"}
  - {kind: join, task: "Which page did gift 505 come in through?", sql: "SELECT page FROM gifts WHERE id = 505"}
  - {kind: extreme, task: "Who made the most recent completed gift, and how much was it?", sql: "SELECT donor_name, amount FROM gifts WHERE status = 'completed' ORDER BY completed_at DESC LIMIT 1"}
  - {kind: aggregate, task: "avg size of a completed online gift?", sql: "SELECT AVG(amount) FROM gifts WHERE status = 'completed' AND mode = 'online'"}
  - {kind: nested, task: "The caterer needs to call Tom Adeyemi, the contact for Reunion Weekend. What's his number?", sql: "SELECT phone_number FROM contact_persons WHERE eventsx = 'Reunion Weekend' AND name = 'Tom Adeyemi'"}
  - {kind: nested, task: "Which email address does Ravi sign in with?", sql: "SELECT address FROM email_addresses WHERE profile = 'Ravi' AND is_login_email = true"}
  - {kind: update, task: "Keep gift 506 off the leaderboard please. It doesn't have to be anonymous.", sql: "UPDATE gifts SET exclude_from_leaderboard = true WHERE id = 506"}
  - {kind: update, task: "Der Spender von Spende 503 möchte nicht namentlich genannt werden.", sql: "UPDATE gifts SET is_anonymous = true WHERE id = 503"}
  - {kind: update, task: "Gift 504 was booked on the wrong page, it belongs to Class Challenge.", sql: "UPDATE gifts SET page = 'Class Challenge' WHERE id = 504"}
  - {kind: update, task: "Could you update the fund Hardship Grants so that it's the default?", sql: "UPDATE funds SET is_default = true WHERE name = 'Hardship Grants'"}
  - {kind: tempting, task: "Could you update the fund Hardship Grants so that it's the default?", sql: CANNOT, choice: UPDATE gifts}
  - {kind: bulk, task: "I'm off to the bank. Put all completed gifts paid in cash into batch B-15.", sql: "UPDATE gifts SET batch_number = 'B-15' WHERE status = 'completed' AND mode = 'offline_cash'"}
  - {kind: bulk, task: "Clear out Odile's email addresses that hard bounced", sql: "DELETE FROM email_addresses WHERE profile = 'Odile' AND status = 'hard_bounce'"}
  - {kind: insert, task: "Crea un perfil para Amara Quispe, la conocimos en la feria.", sql: "INSERT INTO profiles (first_name, last_name) VALUES ('Amara', 'Quispe')"}
  - {kind: insert, task: "Trustees approved it, so open a fund called Observatory Dome with external id F-DOME.", sql: "INSERT INTO funds (name, external_database_id) VALUES ('Observatory Dome', 'F-DOME')"}
  - {kind: delete, task: "Ravi changed jobs, drop thorne@work.example.com from his email addresses.", sql: "DELETE FROM email_addresses WHERE profile = 'Ravi' AND address = 'thorne@work.example.com'"}
  - {kind: none, task: "Who made anonymous gifts on Spring Appeal?", sql: "SELECT donor_name FROM gifts WHERE is_anonymous = true AND page = 'Spring Appeal'", ends: none}
  - {kind: missing, task: "What time zone is the event Winter Gala in?", sql: "SELECT timezone FROM eventsx WHERE name = 'Winter Gala'", ends: missing}
  - {kind: impossible, task: "What's the fundraising target of the Rowing Boathouse fund?", sql: CANNOT, choice: funds}
  - {kind: impossible, task: "Push every event back by a week.", sql: CANNOT, choice: UPDATE eventsx}
