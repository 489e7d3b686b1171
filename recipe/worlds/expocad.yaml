document: powerplatform/EXPOCAD.swagger.json
tables:
  events:
    columns: [_under, EventName, DatabaseName]
    rows: [[fairco, Garden Expo, garden25], [fairco, Boat Show, boat25]]
  exhibitors:
    columns: [_under, ExhibitorId, ExhibitorName, Contact, City, Email, ProductDescription, WebSite]
    rows:
      - [[fairco, garden25], X101, Mossline, Ada Finch, Denver, afinch@example.com, Living walls and ferns, mossline.example.com]
      - [[fairco, garden25], X102, Tiller Works, Raul Benn, Omaha, rbenn@example.com, Robot mowers, null]
      - [[fairco, garden25], X103, Pondcraft, Mina Solberg, Denver, msolberg@example.com, Pumps and liners, pondcraft.example.com]
      - [[fairco, garden25], X104, Pondcraft Kids, Leo Varn, Boise, null, Paddling pools, null]
      - [[fairco, boat25], X201, Keelhaus, Uma Drost, Tampa, udrost@example.com, Folding kayaks, keelhaus.example.com]
  booths:
    columns: [_under, BoothNumber, ExhibitorId, NumericArea, Pavilion, OpenCorners, IsRented, IsOnHold, BoothClasses, HoldComment]
    rows:
      - [[fairco, garden25], A10, X101, 200, Green Hall, 2, true, false, [Premium], null]
      - [[fairco, garden25], A12, X102, 400, Machinery, 4, true, false, [Premium, Power], null]
      - [[fairco, garden25], A14, null, 100, Green Hall, 0, false, true, [], Awaiting sponsor decision]
      - [[fairco, garden25], B20, X103, 150, Green Hall, 1, true, false, [Water], null]
      - [[fairco, garden25], B22, null, 300, Machinery, 2, false, false, [Power], null]
      - [[fairco, boat25], D1, X201, 600, Marina, 3, true, false, [Water], null]
      - [[fairco, boat25], D2, null, 250, Marina, 1, false, false, [], null]
  payments:
    columns: [_under, ExhibitorId, InvoiceNumber, PaymentType, Amount, PaymentDate, Note]
    rows:
      - [[fairco, garden25], X101, INV-710, Wire, 2400, "2025-01-15", Deposit]
      - [[fairco, garden25], X101, INV-711, Check, 1600, "2025-03-03", null]
      - [[fairco, garden25], X102, INV-712, Wire, 7800, "2025-02-20", Paid in full]
      - [[fairco, garden25], X103, INV-713, Card, 900, "2025-03-28", Deposit]
      - [[fairco, boat25], X201, INV-820, Wire, 9500, "2025-04-08", null]
  rateplans:
    columns: [_under, Name, ShortCode, GrossRate, FixedDiscountRate, PercentDiscountRate, IsFixed]
    rows:
      - [[fairco, garden25], Early Bird, EB, 20, 0, 15, false]
      - [[fairco, garden25], Walk-in, WI, 28, 0, 0, false]
      - [[fairco, garden25], Charity, CH, 500, 100, 0, true]
      - [[fairco, boat25], Dockside, DK, 34, 0, 5, false]
lessons:
  - {kind: list, task: "Which events does the client fairco have?", sql: "SELECT EventName FROM events WHERE ClientName = 'fairco'"}
  - {kind: look-up, task: "Client fairco, database garden25: who do I talk to at the exhibitor Mossline?", sql: "SELECT Contact FROM exhibitors WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND ExhibitorName = 'Mossline'"}
  - {kind: look-up, task: "The carpet people need to know how big booth A12 is (client fairco, database garden25).", sql: "SELECT NumericArea FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND BoothNumber = 'A12'"}
  - {kind: look-up, task: "what does exhibitor Keelhaus sell? fairco / boat25", sql: "SELECT ProductDescription FROM exhibitors WHERE ClientName = 'fairco' AND databaseName = 'boat25' AND ExhibitorName = 'Keelhaus'"}
  - {kind: look-up, task: "Warum ist der Stand A14 reserviert? Client fairco, Datenbank garden25.", sql: "SELECT HoldComment FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND BoothNumber = 'A14'"}
  - {kind: resolve, task: "A visitor is looking for the exhibitor with the robot mowers. Who's that? We're client fairco, database garden25.", sql: "SELECT ExhibitorName FROM exhibitors WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND ProductDescription LIKE '%robot mowers%'"}
  - {kind: resolve, task: "Name of the rate plan with code EB in database garden25 of client fairco", sql: "SELECT Name FROM rateplans WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND ShortCode = 'EB'"}
  - {kind: list, task: "For client fairco in database garden25, show booths that are neither rented nor on hold", sql: "SELECT BoothNumber FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND IsRented = false AND IsOnHold = false"}
  - {kind: count, task: "How many booths are in the Green Hall pavilion? client fairco, database garden25", sql: "SELECT COUNT(*) FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND Pavilion = 'Green Hall'"}
  - {kind: follow-up, follows: true, task: "and with at least one open corner?", sql: "SELECT COUNT(*) FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND Pavilion = 'Green Hall' AND OpenCorners >= 1"}
  - {kind: list, task: "Catalogue goes to print Friday. In fairco's garden25 database, which exhibitors have no website?", sql: "SELECT ExhibitorName FROM exhibitors WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND WebSite IS NULL"}
  - {kind: count, task: "Combien d'exposants ne sont pas de Denver ? Client fairco, base garden25.", sql: "SELECT COUNT(*) FROM exhibitors WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND City != 'Denver'"}
  - {kind: nested, task: "electrician wants the booths with the class Power - client fairco, database garden25", sql: "SELECT BoothNumber FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND BoothClasses = 'Power'"}
  - {kind: join, task: "Client fairco, database garden25. Add up the payments from exhibitor X101.", sql: "SELECT SUM(Amount) FROM payments WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND ExhibitorId = 'X101'"}
  - {kind: tempting, task: "Client fairco, database garden25. Add up the payments from exhibitor X101.", sql: CANNOT, choice: exhibitors}
  - {kind: join, task: "Which booth has exhibitor X103 got? (database garden25, client fairco)", sql: "SELECT BoothNumber FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND ExhibitorId = 'X103'"}
  - {kind: aggregate, task: "Total floor area of the rented booths for client fairco, database garden25, just the figure", sql: "SELECT SUM(NumericArea) FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND IsRented = true"}
  - {kind: aggregate, task: "Qual é o tipo de pagamento mais usado? Cliente fairco, base garden25.", sql: "SELECT PaymentType, COUNT(*) FROM payments WHERE ClientName = 'fairco' AND databaseName = 'garden25' GROUP BY PaymentType ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "Give me the biggest booth in database boat25, client fairco", sql: "SELECT BoothNumber FROM booths WHERE ClientName = 'fairco' AND databaseName = 'boat25' ORDER BY NumericArea DESC LIMIT 1"}
  - {kind: tempting, task: "Give me the biggest booth in database boat25, client fairco", sql: CANNOT, choice: stats}
  - {kind: list, task: "Reconciling the bank statement: invoice numbers of payments made after 1 March 2025, client fairco, database garden25", sql: "SELECT InvoiceNumber FROM payments WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND PaymentDate > '2025-03-01'"}
  - {kind: insert, task: "Register exhibitor X202, Sailmend, for client fairco in database boat25.", sql: "INSERT INTO exhibitors (ExhibitorId, ClientName, databaseName, ExhibitorName) VALUES ('X202', 'fairco', 'boat25', 'Sailmend')"}
  - {kind: none, task: "Any Machinery pavilion booths on hold? client fairco database garden25", sql: "SELECT BoothNumber FROM booths WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND Pavilion = 'Machinery' AND IsOnHold = true", ends: none}
  - {kind: missing, task: "Email for the exhibitor Thornfield Roses please, client fairco, database garden25", sql: "SELECT Email FROM exhibitors WHERE ClientName = 'fairco' AND databaseName = 'garden25' AND ExhibitorName = 'Thornfield Roses'", ends: missing}
  - {kind: impossible, task: "How many visitors stopped at booth A10? Client fairco, database garden25.", sql: CANNOT, choice: booths}
  - {kind: impossible, task: "Change the gross rate of the Walk-in rate plan to 30 (client fairco, database garden25)", sql: CANNOT, choice: rateplans}
