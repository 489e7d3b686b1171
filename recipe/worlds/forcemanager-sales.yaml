document: powerplatform/ForceManager_CRM.swagger.json
tables:
  users:
    columns: [id, name, lastName, email, isActive]
    rows:
      - [11, Tamsin, Reed, treed@example.com, true]
      - [12, Bruno, Salgado, bsalgado@example.com, true]
      - [13, Keiko, Arai, karai@example.com, false]
  accounts:
    columns: [id, name, city, phone]
    rows:
      - [101, Kestrel Foods, Bristol, 555-0401]
      - [102, Adega Serra, Braga, 555-0402]
      - [103, Polar Freight, Gdynia, 555-0403]
      - [104, Hotel Miramonte, Braga, 555-0404]
  opportunity_statuses:
    columns: [id, description, endStatus]
    rows: [[21, Qualifying, false], [22, Negotiation, false], [23, Won, true], [24, Lost, true]]
  opportunities:
    columns: [id, reference, statusId.id, statusId.value, accountId1.id, accountId1.value, salesRepId.id, salesRepId.value, total, salesProbability, salesForecastDate, comments]
    rows:
      - [301, Blast Chillers, 22, Negotiation, 101, Kestrel Foods, 11, Tamsin, 64000, 70, "2025-07-31T00:00:00Z", Board meets in July]
      - [302, Blast Chillers Phase 2, 21, Qualifying, 101, Kestrel Foods, 11, Tamsin, 90000, 20, "2026-02-27T00:00:00Z", null]
      - [303, Cellar Cooling, 23, Won, 102, Adega Serra, 12, Bruno, 27500, 100, "2025-03-14T00:00:00Z", Paid from a regional grant]
      - [304, Reefer Retrofit, 22, Negotiation, 103, Polar Freight, 13, Keiko, 152000, 50, "2025-09-15T00:00:00Z", Public tender with three bidders]
      - [305, Minibar Swap, 24, Lost, 104, Hotel Miramonte, 12, Bruno, 8200, 0, "2025-01-31T00:00:00Z", Too expensive for them]
      - [306, Dock Curtains, 21, Qualifying, 103, Polar Freight, 13, Keiko, 11400, 30, null, null]
      - [307, Ice Machines, 23, Won, 101, Kestrel Foods, 11, Tamsin, 19000, 100, "2025-04-30T00:00:00Z", null]
  salesorders:
    columns: [id, reference, number, year, accountId.id, accountId.value, total, discount1, archived, blocked, comment, internalComment]
    rows:
      - [401, Cellar Units, 8810, 2025, 102, Adega Serra, 27500, 5, false, false, Ring the bell at the side gate, Margin is thin]
      - [402, Flake Ice Bundle, 8811, 2025, 101, Kestrel Foods, 19000, 0, false, true, null, Waiting for the credit check]
      - [403, Winter Service, 8702, 2024, 101, Kestrel Foods, 2300, 10, true, false, null, null]
      - [404, Door Gaskets, 8745, 2024, 103, Polar Freight, 640, 0, false, false, Ship in one parcel, null]
      - [405, Lobby Fridge, 8826, 2025, 104, Hotel Miramonte, 3150, 15, false, true, null, Address unconfirmed]
      - [406, Probe Calibration, 8760, 2024, 101, Kestrel Foods, 480, 0, false, false, null, null]
  salesorders_lines:
    columns: [id, description, salesOrderId.id, salesOrderId.value, quantity, price, total]
    rows:
      - [501, Split condenser, 401, Cellar Units, 4, 6000, 24000]
      - [502, Fitting labour, 401, Cellar Units, 50, 70, 3500]
      - [503, Flake ice maker, 402, Flake Ice Bundle, 2, 8800, 17600]
      - [504, Storage bin, 402, Flake Ice Bundle, 2, 700, 1400]
      - [505, Magnetic gasket, 404, Door Gaskets, 16, 40, 640]
      - [506, Glass cabinet, 405, Lobby Fridge, 1, 3150, 3150]
lessons:
  - {kind: look-up, task: "How likely are we to land the Reefer Retrofit deal?", sql: "SELECT salesProbability FROM opportunities WHERE reference = 'Reefer Retrofit'"}
  - {kind: look-up, task: "Why is the Flake Ice Bundle order stuck? Read me the in-house note, not the customer one.", sql: "SELECT internalComment FROM salesorders WHERE reference = 'Flake Ice Bundle'"}
  - {kind: look-up, task: "Quanto vale a oportunidade Cellar Cooling?", sql: "SELECT total FROM opportunities WHERE reference = 'Cellar Cooling'"}
  - {kind: resolve, task: "Customer on the line about sales order number 8745. What's the amount?", sql: "SELECT total FROM salesorders WHERE number = 8745"}
  - {kind: resolve, task: "which opportunity was the public tender again", sql: "SELECT reference FROM opportunities WHERE comments LIKE '%public tender%'"}
  - {kind: list, task: "The forecast is due at five. List the opportunities that have no expected close date.", sql: "SELECT reference FROM opportunities WHERE salesForecastDate IS NULL"}
  - {kind: count, task: "How many opportunities are neither won nor lost?", sql: "SELECT COUNT(*) FROM opportunities WHERE statusId.value NOT IN ('Won', 'Lost')"}
  - {kind: list, task: "Deals worth 50000 or more with a probability below 60, please.", sql: "SELECT reference FROM opportunities WHERE total >= 50000 AND salesProbability < 60"}
  - {kind: list, task: "Welche Aufträge sind gesperrt?", sql: "SELECT reference FROM salesorders WHERE blocked = true"}
  - {kind: follow-up, follows: true, task: "Gib davon nur den von Hotel Miramonte wieder frei.", sql: "UPDATE salesorders SET blocked = false WHERE blocked = true AND accountId = 'Hotel Miramonte'"}
  - {kind: join, task: "Which customer is the Ice Machines opportunity with?", sql: "SELECT accountId1.value FROM opportunities WHERE reference = 'Ice Machines'"}
  - {kind: join, task: "Ahead of their yearly review, count the sales orders for Kestrel Foods that aren't archived.", sql: "SELECT COUNT(*) FROM salesorders WHERE accountId = 'Kestrel Foods' AND archived = false"}
  - {kind: join, task: "In what city is the account on the Door Gaskets sales order?", sql: "SELECT accountId.city FROM salesorders WHERE reference = 'Door Gaskets'"}
  - {kind: aggregate, task: "Bonus time. Which sales rep has the highest total value of won opportunities?", sql: "SELECT salesRepId.value, SUM(total) FROM opportunities WHERE statusId.value = 'Won' GROUP BY salesRepId.value ORDER BY SUM(total) DESC LIMIT 1"}
  - {kind: extreme, task: "top 2 sales orders of 2025 by value", sql: "SELECT reference, total FROM salesorders WHERE year = 2025 ORDER BY total DESC LIMIT 2"}
  - {kind: nested, task: "What line items are on the Cellar Units order, and how many of each?", sql: "SELECT description, quantity FROM salesorders_lines WHERE salesOrderId.value = 'Cellar Units'"}
  - {kind: update, task: "Bad news, we lost the Dock Curtains deal. Update its stage.", sql: "UPDATE opportunities SET statusId = 'Lost' WHERE reference = 'Dock Curtains'"}
  - {kind: tempting, task: "Bad news, we lost the Dock Curtains deal. Update its stage.", sql: CANNOT, choice: DELETE FROM opportunities}
  - {kind: update, task: "Block the sales order Door Gaskets until they've paid last month's invoice. No archiving.", sql: "UPDATE salesorders SET blocked = true WHERE reference = 'Door Gaskets'"}
  - {kind: update, task: "They'd like 24 rather than 16 on the Magnetic gasket line, can you change that?", sql: "UPDATE salesorders_lines SET quantity = 24 WHERE description = 'Magnetic gasket'"}
  - {kind: update, task: "Passe la probabilité de l'opportunité Blast Chillers Phase 2 à 45, le rendez-vous s'est bien passé.", sql: "UPDATE opportunities SET salesProbability = 45 WHERE reference = 'Blast Chillers Phase 2'"}
  - {kind: bulk, task: "Year-end tidy-up: archive the 2024 sales orders, except those for Polar Freight.", sql: "UPDATE salesorders SET archived = true WHERE year = 2024 AND accountId != 'Polar Freight'"}
  - {kind: bulk, task: "All opportunities still in Qualifying should be at 10 percent probability, new house rule.", sql: "UPDATE opportunities SET salesProbability = 10 WHERE statusId.value = 'Qualifying'"}
  - {kind: insert, task: "Open an opportunity called Bakery Proofers worth 36000, with a 25% chance.", sql: "INSERT INTO opportunities (reference, total, salesProbability) VALUES ('Bakery Proofers', 36000, 25)"}
  - {kind: insert, task: "Forgot something on the Lobby Fridge order: add a line Shelf kit, 3 pieces at 45 each.", sql: "INSERT INTO salesorders_lines (description, quantity, price, salesOrderId) VALUES ('Shelf kit', 3, 45, 'Lobby Fridge')"}
  - {kind: delete, task: "Usuń pozycję Storage bin z zamówienia Flake Ice Bundle.", sql: "DELETE FROM salesorders_lines WHERE description = 'Storage bin' AND salesOrderId.value = 'Flake Ice Bundle'"}
  - {kind: none, task: "What has Bruno got in Negotiation? Opportunity names will do.", sql: "SELECT reference FROM opportunities WHERE salesRepId.value = 'Bruno' AND statusId.value = 'Negotiation'", ends: none}
  - {kind: missing, task: "When do we expect the Rink Compressor opportunity to close?", sql: "SELECT salesForecastDate FROM opportunities WHERE reference = 'Rink Compressor'", ends: missing}
  - {kind: impossible, task: "Put the prices of all lines on the Cellar Units order up by 8%.", sql: CANNOT, choice: UPDATE salesorders_lines}
  - {kind: impossible, task: "What's the courier's tracking number for the sales order Winter Service?", sql: CANNOT, choice: salesorders}
  - {kind: tempting, task: "Year-end tidy-up: archive the 2024 sales orders, except those for Polar Freight.", sql: CANNOT, choice: DELETE FROM salesorders}
