document: powerplatform/Blackbaud_Church_Management.swagger.json
tables:
  constituents:
    columns: [id, name, type, lookup_id, address.city, age, gives_anonymously, inactive, deceased, former_name, matches_gifts]
    rows:
      - ["281", Edith Marlowe, Individual, M-4410, Dayton, 78, true, false, false, Pruitt, false]
      - ["282", Caleb Osei, Individual, M-4411, Akron, 41, false, false, false, null, false]
      - ["283", Ruth Vandal, Individual, M-4415, Dayton, 66, false, true, false, Ibarra, false]
      - ["284", Peter Vandal, Individual, M-4416, Dayton, 85, false, true, true, null, false]
      - ["285", Noemi Castell, Individual, M-4420, Toledo, 29, true, false, false, null, false]
      - ["286", Hollis Bakery, Organization, M-7001, Akron, null, false, false, false, null, true]
      - ["287", Hollis Bakery Trust, Organization, M-7002, Toledo, null, false, false, false, null, false]
  actions:
    columns: [id, constituent_id, summary, category, date, completed, priority, outcome, location]
    rows:
      - ["901", "281", Hospital visit, Meeting, "2025-03-04T10:00:00Z", true, High, Successful, Ward 6]
      - ["902", "282", Baptism planning, Meeting, "2025-05-12T10:00:00Z", false, Normal, null, Vestry]
      - ["903", "281", Thank-you for organ pledge, Phone Call, "2025-04-18T10:00:00Z", false, Low, null, null]
      - ["904", "286", Harvest supper sponsorship, Email, "2025-02-10T10:00:00Z", true, Normal, Unsuccessful, null]
      - ["905", "283", Bereavement check-in, Phone Call, "2025-06-02T10:00:00Z", false, High, null, null]
      - ["906", "281", Legacy brochure, Mailing, "2025-01-20T10:00:00Z", true, Low, Successful, null]
  gifts:
    columns: [id, constituent_id, type, date, amount.value, is_anonymous, post_status, reference]
    rows:
      - ["5101", "281", Donation, "2025-01-12T09:00:00Z", 500, true, Posted, For the organ pipes]
      - ["5102", "282", Donation, "2025-02-09T09:00:00Z", 60, false, Posted, null]
      - ["5103", "286", Pledge, "2025-03-01T09:00:00Z", 2500, false, NotPosted, Kitchen refit]
      - ["5104", "281", Pledge, "2025-04-06T09:00:00Z", 1200, true, NotPosted, null]
      - ["5105", "285", Donation, "2025-04-20T09:00:00Z", 35, true, NotPosted, Easter flowers]
      - ["5106", "282", Donation, "2025-05-11T09:00:00Z", 80, false, Posted, null]
  funds:
    columns: [id, description, category, goal.value, inactive, end_date]
    rows:
      - ["11", Roof Repair, Buildings, 90000, false, "2026-03-31T00:00:00Z"]
      - ["12", Youth Camp, Outreach, 8000, false, "2025-08-15T00:00:00Z"]
      - ["13", Food Pantry, Outreach, 15000, false, null]
      - ["14", Bell Tower, Buildings, 40000, true, "2023-12-31T00:00:00Z"]
  phones:
    columns: [_under, id, constituent_id, type, number, primary, do_not_call, inactive]
    rows:
      - ["281", "71", "281", Home, 555-0141, true, false, false]
      - ["281", "72", "281", Mobile, 555-0172, false, false, false]
      - ["282", "73", "282", Mobile, 555-0118, true, false, false]
      - ["282", "74", "282", Work, 555-0190, false, true, false]
      - ["285", "75", "285", Mobile, 555-0133, true, false, false]
  constituentcodes:
    columns: [_under, id, constituent_id, description, inactive]
    rows:
      - ["281", "31", "281", Choir, false]
      - ["282", "32", "282", Usher, false]
      - ["282", "33", "282", Deacon, false]
      - ["285", "34", "285", Choir, false]
lessons:
  - {kind: look-up, task: "I'm going through the old wedding registers. What was Edith Marlowe's maiden name?", sql: "SELECT former_name FROM constituents WHERE name = 'Edith Marlowe'"}
  - {kind: look-up, task: "how much are we trying to raise for the Roof Repair fund", sql: "SELECT goal.value FROM funds WHERE description = 'Roof Repair'"}
  - {kind: look-up, task: "In welchem Ort wohnt Noemi Castell?", sql: "SELECT address.city FROM constituents WHERE name = 'Noemi Castell'"}
  - {kind: resolve, task: "An envelope in the plate just says M-4415. Which constituent is that?", sql: "SELECT name FROM constituents WHERE lookup_id = 'M-4415'"}
  - {kind: resolve, task: "Size of the gift that mentioned organ pipes, please", sql: "SELECT amount.value FROM gifts WHERE reference LIKE '%organ pipes%'"}
  - {kind: count, task: "Bookkeeper comes Thursday. How many gifts haven't been posted yet?", sql: "SELECT COUNT(*) FROM gifts WHERE post_status = 'NotPosted'"}
  - {kind: follow-up, follows: true, task: "and of those, over 1000?", sql: "SELECT COUNT(*) FROM gifts WHERE post_status = 'NotPosted' AND amount.value > 1000"}
  - {kind: list, task: "Give me the living constituents aged 65 or more, it's for the seniors' lunch", sql: "SELECT name FROM constituents WHERE deceased = false AND age >= 65"}
  - {kind: count, task: "Quantos fundos da categoria Outreach continuam ativos?", sql: "SELECT COUNT(*) FROM funds WHERE category = 'Outreach' AND inactive = false"}
  - {kind: list, task: "which high priority actions are still not done? summaries are enough", sql: "SELECT summary FROM actions WHERE priority = 'High' AND completed = false"}
  - {kind: join, task: "What do Edith Marlowe's gifts add up to? She's asking for her tax return.", sql: "SELECT SUM(amount.value) FROM gifts WHERE constituent = 'Edith Marlowe'"}
  - {kind: join, task: "Which constituent have we logged the most actions for?", sql: "SELECT constituent, COUNT(*) FROM actions GROUP BY constituent ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Who gave gift 5103?", sql: "SELECT constituent FROM gifts WHERE id = '5103'"}
  - {kind: aggregate, task: "average amount of an anonymous gift?", sql: "SELECT AVG(amount.value) FROM gifts WHERE is_anonymous = true"}
  - {kind: extreme, task: "When did Caleb Osei last make a gift?", sql: "SELECT date FROM gifts WHERE constituent = 'Caleb Osei' ORDER BY date DESC LIMIT 1"}
  - {kind: nested, task: "Nobody picks up at the office. What's Caleb Osei's mobile phone?", sql: "SELECT number FROM phones WHERE constituent = 'Caleb Osei' AND type = 'Mobile'"}
  - {kind: update, task: "Caleb Osei doesn't want his name shown when he gives from now on, can you set that on his record?", sql: "UPDATE constituents SET gives_anonymously = true WHERE name = 'Caleb Osei'"}
  - {kind: update, task: "Ruth Vandal is back at services, so reactivate her.", sql: "UPDATE constituents SET inactive = false WHERE name = 'Ruth Vandal'"}
  - {kind: update, task: "Tick off the action Baptism planning, we met this morning", sql: "UPDATE actions SET completed = true WHERE summary = 'Baptism planning'"}
  - {kind: update, task: "Edith Marlowe asked us to stop ringing her Home phone. Flag it, but keep the number on file.", sql: "UPDATE phones SET do_not_call = true WHERE constituent = 'Edith Marlowe' AND type = 'Home'"}
  - {kind: bulk, task: "Passe en priorité High toutes les actions Phone Call qui ne sont pas terminées.", sql: "UPDATE actions SET priority = 'High' WHERE category = 'Phone Call' AND completed = false"}
  - {kind: bulk, task: "Mark every constituent in Toledo inactive apart from Noemi Castell", sql: "UPDATE constituents SET inactive = true WHERE address.city = 'Toledo' AND name != 'Noemi Castell'"}
  - {kind: insert, task: "Add a Work phone for Noemi Castell: 555-0166. Thanks!", sql: "INSERT INTO phones (constituent, type, number) VALUES ('Noemi Castell', 'Work', '555-0166')"}
  - {kind: insert, task: "give Ruth Vandal the constituent code Greeter", sql: "INSERT INTO constituentcodes (constituent, description) VALUES ('Ruth Vandal', 'Greeter')"}
  - {kind: delete, task: "Caleb Osei has stepped down, take the Usher constituent code off him. Deacon stays.", sql: "DELETE FROM constituentcodes WHERE constituent = 'Caleb Osei' AND description = 'Usher'"}
  - {kind: none, task: "Any pledge gifts under 100?", sql: "SELECT id FROM gifts WHERE type = 'Pledge' AND amount.value < 100", ends: none}
  - {kind: missing, task: "How old is the constituent Gordon Thistle?", sql: "SELECT age FROM constituents WHERE name = 'Gordon Thistle'", ends: missing}
  - {kind: impossible, task: "Raise the goal of the Youth Camp fund to 12000.", sql: CANNOT, choice: funds}
  - {kind: impossible, task: "How many Sundays did Noemi Castell attend last year?", sql: CANNOT, choice: constituents}
