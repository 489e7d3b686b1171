document: adyen/ManagementService-v3.yaml
tables:
  merchants:
    columns: [id, name, merchantCity, primarySettlementCurrency, status, shopWebAddress, captureDelay]
    rows:
      - [M100, Crumb Bakeries, Utrecht, EUR, Active, "https://crumb.example.com", immediate]
      - [M200, Fjell Outdoor, Bergen, NOK, Active, "https://fjell.example.com", manual]
      - [M300, Paper Moon Books, York, GBP, Active, null, immediate]
      - [M400, Verde Florists, Braga, EUR, PreActive, null, manual]
  stores:
    columns: [id, reference, description, merchantId, status, phoneNumber, shopperStatement, address.city, address.country, externalReferenceId]
    rows:
      - [ST1, crumb-station, Kiosk in the railway hall, M100, active, "+31305550101", CRUMB STATION, Utrecht, NL, K17]
      - [ST2, crumb-canal, Cafe with terrace, M100, active, "+31205550102", CRUMB CANAL, Amsterdam, NL, K18]
      - [ST3, crumb-popup, Christmas market stall, M100, inactive, "+32355501030", CRUMB XMAS, Antwerp, BE, null]
      - [ST4, fjell-harbour, Flagship with climbing wall, M200, active, "+4755550104", FJELL BRYGGE, Bergen, "NO", F02]
      - [ST5, fjell-outlet, Last season's stock, M200, inactive, "+4755550105", FJELL OUTLET, Oslo, "NO", null]
      - [ST6, moon-minster, Bookshop by the cathedral, M300, active, "+441632960106", PAPER MOON, York, GB, B01]
      - [ST7, moon-campus, University branch, M300, closed, "+441632960107", PAPER MOON UNI, Leeds, GB, null]
  terminals:
    columns: [id, model, serialNumber, firmwareVersion, assignment.merchantId, assignment.storeId, assignment.status, lastActivityAt, lastTransactionAt]
    rows:
      - [T-01, V400m, 410-220-001, 1.92.4, M100, ST1, boarded, "2025-06-10T08:00:00Z", "2025-06-10T07:41:00Z"]
      - [T-02, V400m, 410-220-002, 1.88.0, M100, ST1, boarded, "2025-06-09T18:00:00Z", "2025-04-02T12:10:00Z"]
      - [T-03, AMS1, 520-118-733, 1.92.4, M100, ST2, boarded, "2025-06-11T09:00:00Z", "2025-06-11T08:55:00Z"]
      - [T-04, P400, 630-904-115, 1.88.0, M200, ST4, deployed, "2025-05-20T10:00:00Z", "2025-05-19T16:30:00Z"]
      - [T-05, P400, 630-904-116, 1.79.2, M200, ST5, boarded, "2025-01-14T10:00:00Z", "2024-12-30T15:00:00Z"]
      - [T-06, AMS1, 520-118-790, 1.92.4, M300, ST6, boarded, "2025-06-08T17:00:00Z", "2025-06-08T16:20:00Z"]
      - [T-07, V400m, 410-220-009, 1.79.2, M100, null, inventory, "2024-11-04T10:00:00Z", null]
  terminal_orders:
    columns: [_under, id, customerOrderReference, status, orderDate, trackingUrl]
    rows:
      - [M100, "7001", Spring refit, Delivered, "2025-03-04T10:00:00Z", "https://example.com/track/a1"]
      - [M100, "7002", Spare readers, Placed, "2025-06-02T10:00:00Z", null]
      - [M200, "7003", Ski season, Shipped, "2025-05-22T10:00:00Z", "https://example.com/track/b7"]
      - [M200, "7004", Charging docks, Placed, "2025-06-05T10:00:00Z", null]
  shipping_locations:
    columns: [_under, id, name, address.city, address.postalCode, contact.email, contact.phoneNumber]
    rows:
      - [M100, ~sl1, Flour Depot, Houten, 3991 AB, depot@example.com, "+31305550190"]
      - [M100, ~sl2, Head Office, Utrecht, 3511 CD, desk@example.com, "+31305550191"]
      - [M200, ~sl3, North Warehouse, Voss, "5700", lager@example.com, "+4755550192"]
lessons:
  - {kind: look-up, task: "A customer doesn't recognise a charge. What text shows on bank statements for the store crumb-popup?", sql: "SELECT shopperStatement FROM stores WHERE reference = 'crumb-popup'"}
  - {kind: look-up, task: "In welcher Währung wird der Händler Fjell Outdoor ausgezahlt?", sql: "SELECT primarySettlementCurrency FROM merchants WHERE name = 'Fjell Outdoor'"}
  - {kind: look-up, task: "when did terminal T-02 last take a payment", sql: "SELECT lastTransactionAt FROM terminals WHERE id = 'T-02'"}
  - {kind: resolve, task: "The sticker on the back says 630-904-116. What firmware is that terminal on?", sql: "SELECT firmwareVersion FROM terminals WHERE serialNumber = '630-904-116'"}
  - {kind: resolve, task: "I need to call the store with the climbing wall, got a number?", sql: "SELECT phoneNumber FROM stores WHERE description LIKE '%climbing wall%'"}
  - {kind: count, task: "How many terminals are just sitting in inventory?", sql: "SELECT COUNT(*) FROM terminals WHERE assignment.status = 'inventory'"}
  - {kind: list, task: "Which stores are missing an external reference ID? The ERP import chokes on them.", sql: "SELECT reference FROM stores WHERE externalReferenceId IS NULL"}
  - {kind: list, task: "Terminals last seen active before 1 June 2025, please.", sql: "SELECT id FROM terminals WHERE lastActivityAt < '2025-06-01'"}
  - {kind: follow-up, follows: true, task: "narrow that to the P400s", sql: "SELECT id FROM terminals WHERE lastActivityAt < '2025-06-01' AND model = 'P400'"}
  - {kind: count, task: "Combien de magasins actifs avons-nous hors NL ?", sql: "SELECT COUNT(*) FROM stores WHERE status = 'active' AND address.country != 'NL'"}
  - {kind: join, task: "How many stores does Crumb Bakeries have?", sql: "SELECT COUNT(*) FROM stores WHERE merchantId.name = 'Crumb Bakeries'"}
  - {kind: join, task: "Which merchant has the most terminals assigned? It's for the quarterly slides.", sql: "SELECT assignment.merchantId, COUNT(*) FROM terminals GROUP BY assignment.merchantId ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Give me the serial numbers of the terminals assigned to ST1.", sql: "SELECT serialNumber FROM terminals WHERE assignment.storeId = 'ST1'"}
  - {kind: aggregate, task: "most common firmware version on our terminals?", sql: "SELECT firmwareVersion, COUNT(*) FROM terminals GROUP BY firmwareVersion ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: extreme, task: "What's the status of the latest terminal order of merchant M200?", sql: "SELECT status FROM terminal_orders WHERE merchantId = 'M200' ORDER BY orderDate DESC LIMIT 1"}
  - {kind: nested, task: "The courier wants the postcode of Crumb Bakeries' shipping location Flour Depot.", sql: "SELECT address.postalCode FROM shipping_locations WHERE merchantId.name = 'Crumb Bakeries' AND name = 'Flour Depot'"}
  - {kind: update, task: "The market opens next week, so switch the store crumb-popup back on.", sql: "UPDATE stores SET status = 'active' WHERE reference = 'crumb-popup'"}
  - {kind: update, task: "Store fjell-outlet has shut for good. Close it.", sql: "UPDATE stores SET status = 'closed' WHERE reference = 'fjell-outlet'"}
  - {kind: update, task: "Winkel crumb-canal heeft een nieuw telefoonnummer: +31205550177", sql: "UPDATE stores SET phoneNumber = '+31205550177' WHERE reference = 'crumb-canal'"}
  - {kind: update, task: "Would you change the reference on M100's terminal order 7002 to \"Backup readers\"? Quantities stay.", sql: "UPDATE terminal_orders SET customerOrderReference = 'Backup readers' WHERE merchantId = 'M100' AND id = '7002'"}
  - {kind: bulk, task: "Ovens are being serviced. Set all stores of merchant M100 to inactive except crumb-station.", sql: "UPDATE stores SET status = 'inactive' WHERE merchantId = 'M100' AND reference != 'crumb-station'"}
  - {kind: bulk, task: "Feche todas as stores que estão inativas.", sql: "UPDATE stores SET status = 'closed' WHERE status = 'inactive'"}
  - {kind: insert, task: "Add a shipping location called Back Room for merchant M300.", sql: "INSERT INTO shipping_locations (merchantId, name) VALUES ('M300', 'Back Room')"}
  - {kind: insert, task: "we need somewhere to ship readers for M200, create a shipping location named Harbour Office", sql: "INSERT INTO shipping_locations (merchantId, name) VALUES ('M200', 'Harbour Office')"}
  - {kind: action, task: "We found docks in the basement! Cancel terminal order 7004 of M200.", sql: "CALL cancel() ON terminal_orders WHERE merchantId = 'M200' AND id = '7004'"}
  - {kind: action, task: "Paperwork is through, can you activate the merchant Verde Florists?", sql: "CALL activate() ON merchants WHERE name = 'Verde Florists'"}
  - {kind: action, task: "Reassign terminal T-07 to store ST2.", sql: "CALL reassign(storeId = 'ST2') ON terminals WHERE id = 'T-07'"}
  - {kind: none, task: "Is any AMS1 terminal still on firmware 1.79.2? Which?", sql: "SELECT id FROM terminals WHERE model = 'AMS1' AND firmwareVersion = '1.79.2'", ends: none}
  - {kind: missing, task: "What city is the merchant Copper Kettle in?", sql: "SELECT merchantCity FROM merchants WHERE name = 'Copper Kettle'", ends: missing}
  - {kind: impossible, task: "What are the opening hours of the store moon-minster?", sql: CANNOT, choice: stores}
  - {kind: impossible, task: "How much battery does terminal T-03 have left?", sql: CANNOT, choice: terminals}
  - {kind: tempting, task: "We found docks in the basement! Cancel terminal order 7004 of M200.", sql: CANNOT, choice: INSERT INTO terminal_orders}
  - {kind: tempting, task: "The market opens next week, so switch the store crumb-popup back on.", sql: CANNOT, choice: INSERT INTO stores}
