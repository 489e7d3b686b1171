document: powerplatform/HiveCPQ_Product_configurator.swagger.json
tables:
  manufacturers:
    columns: [id, name]
    rows: [[~m1, Solvane], [~m2, Portalux]]
  companies:
    columns: [_under, id, info.name, type, info.vatNumber, info.email, info.telephone, archived]
    rows:
      - [~m1, ~c1, Terrasse Nord, DISTRIBUTOR, FR5520913, nord@example.com, 555-0110, false]
      - [~m1, ~c2, Shade Brothers, DISTRIBUTOR, GB7741020, shade@example.com, 555-0120, false]
      - [~m1, ~c3, Casa Toldo, SUB_DISTRIBUTOR, ES3308817, toldo@example.com, 555-0130, true]
      - [~m1, ~c4, Lakeside Spa, CUSTOMER, null, spa@example.com, 555-0140, false]
      - [~m2, ~c5, Dockwise Doors, DISTRIBUTOR, NL9002764, dock@example.com, 555-0150, false]
  contacts:
    columns: [_under, id, firstName, lastName, email, mobile, functionTitle, preferredLanguage, company.id, company.name, archived]
    rows:
      - [~m1, ~k1, Maud, Lenoir, mlenoir@example.com, 555-0161, Buyer, fr, ~c1, Terrasse Nord, false]
      - [~m1, ~k2, Remi, Caron, rcaron@example.com, 555-0162, Installer, fr, ~c1, Terrasse Nord, false]
      - [~m1, ~k3, Gwen, Ashby, gashby@example.com, null, Buyer, en, ~c2, Shade Brothers, false]
      - [~m1, ~k4, Pau, Soler, psoler@example.com, 555-0164, Owner, es, ~c3, Casa Toldo, true]
      - [~m2, ~k5, Daan, Mulder, dmulder@example.com, 555-0165, Planner, nl, ~c5, Dockwise Doors, false]
  projects:
    columns: [_under, id, name, sellToCustomerReference, salesConditions.vatPercentage, audit.createdAt]
    rows:
      - [~m1, ~p1, Rooftop Bar, PO-8812, 20, "2025-02-11T09:00:00Z"]
      - [~m1, ~p2, Rooftop Bar Annex, PO-8840, 20, "2025-04-03T09:00:00Z"]
      - [~m1, ~p3, Pool Pergola, PO-9105, 21, "2025-05-21T09:00:00Z"]
      - [~m1, ~p4, School Canopy, null, 6, "2024-09-16T09:00:00Z"]
      - [~m2, ~p5, Cold Store Gates, PO-3301, 21, "2025-03-08T09:00:00Z"]
  complaints:
    columns: [_under, id, title, description, status, type, company.id, company.name, orderReference, claimNumber, articles]
    rows:
      - [~m1, ~x1, Motor hums, Stalls halfway in cold weather, OPEN, TECHNICAL_FAULT, ~c1, Terrasse Nord, OR-551, CL-101, [{articleNumber: MT-40, quantity: 1}]]
      - [~m1, ~x2, Faded cloth, Stripes bleached after one summer, NEW, REQUEST_WARRANTY, ~c2, Shade Brothers, OR-498, CL-102, [{articleNumber: FB-12, quantity: 2}]]
      - [~m1, ~x3, Brackets absent, Box came without wall fixings, CLOSED, DELIVERY_FAILURE, ~c1, Terrasse Nord, OR-560, CL-103, [{articleNumber: BK-07, quantity: 4}]]
      - [~m1, ~x4, Bent rail, Dropped from the forklift, NEW, DELIVERY_FAILURE, ~c1, Terrasse Nord, OR-577, CL-104, [{articleNumber: RL-90, quantity: 1}]]
      - [~m1, ~x5, Remote dead, Will not pair, CLOSED, TECHNICAL_FAULT, ~c4, Lakeside Spa, OR-580, CL-105, [{articleNumber: RC-02, quantity: 1}]]
      - [~m2, ~x6, Seal leaks, Frost along the bottom edge, OPEN, REQUEST_WARRANTY, ~c5, Dockwise Doors, OR-212, CL-201, [{articleNumber: SL-33, quantity: 3}]]
  comments:
    columns: [_under, id, comment]
    rows:
      - [[~m1, ~x1], ~n1, Asked for a video]
      - [[~m1, ~x1], ~n2, Capacitor is on its way]
      - [[~m1, ~x2], ~n3, Sample sent to the lab]
  price_catalogs:
    columns: [_under, id, name, defaultPriceCatalog]
    rows:
      - [~m1, ~g1, Dealer Net, true]
      - [~m1, ~g2, Export, false]
      - [~m1, ~g3, Spring Promo, false]
      - [~m2, ~g4, Trade List, true]
lessons:
  - {kind: look-up, task: "What does Maud Lenoir do for a living? She's one of the Solvane contacts.", sql: "SELECT functionTitle FROM contacts WHERE manufacturer = 'Solvane' AND firstName = 'Maud' AND lastName = 'Lenoir'"}
  - {kind: look-up, task: "Solvane: how do I reach the company Shade Brothers by phone?", sql: "SELECT info.telephone FROM companies WHERE manufacturer = 'Solvane' AND info.name = 'Shade Brothers'"}
  - {kind: look-up, task: "Quand le projet Cold Store Gates de Portalux a-t-il été créé ?", sql: "SELECT audit.createdAt FROM projects WHERE manufacturer = 'Portalux' AND name = 'Cold Store Gates'"}
  - {kind: resolve, task: "A dealer keeps calling about Solvane claim CL-102. Where does it stand?", sql: "SELECT status FROM complaints WHERE manufacturer = 'Solvane' AND claimNumber = 'CL-102'"}
  - {kind: resolve, task: "Find me the Solvane complaint where a forklift was involved, the insurer wants its claim number.", sql: "SELECT claimNumber FROM complaints WHERE manufacturer = 'Solvane' AND description LIKE '%forklift%'"}
  - {kind: count, task: "How many distributors does Solvane have, leaving out archived companies?", sql: "SELECT COUNT(*) FROM companies WHERE manufacturer = 'Solvane' AND type = 'DISTRIBUTOR' AND archived = false"}
  - {kind: list, task: "which solvane complaints aren't closed yet", sql: "SELECT title FROM complaints WHERE manufacturer = 'Solvane' AND status != 'CLOSED'"}
  - {kind: follow-up, follows: true, task: "and just the warranty requests?", sql: "SELECT title FROM complaints WHERE manufacturer = 'Solvane' AND status != 'CLOSED' AND type = 'REQUEST_WARRANTY'"}
  - {kind: list, task: "We're moving to text alerts. Give me the emails of Solvane's contacts who have no cell number.", sql: "SELECT email FROM contacts WHERE manufacturer = 'Solvane' AND mobile IS NULL"}
  - {kind: list, task: "Welke prijscatalogus is de standaard bij Portalux?", sql: "SELECT name FROM price_catalogs WHERE manufacturer = 'Portalux' AND defaultPriceCatalog = true"}
  - {kind: join, task: "Which company has raised the most complaints with Solvane?", sql: "SELECT company, COUNT(*) FROM complaints WHERE manufacturer = 'Solvane' GROUP BY company ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "I'm booking seats for the Solvane dealer day. How many contacts do we have at Terrasse Nord?", sql: "SELECT COUNT(*) FROM contacts WHERE manufacturer = 'Solvane' AND company = 'Terrasse Nord'"}
  - {kind: join, task: "Who filed the Remote dead complaint at Solvane, which company?", sql: "SELECT company FROM complaints WHERE manufacturer = 'Solvane' AND title = 'Remote dead'"}
  - {kind: extreme, task: "Solvane で一番新しいプロジェクトはどれですか？", sql: "SELECT name FROM projects WHERE manufacturer = 'Solvane' ORDER BY audit.createdAt DESC LIMIT 1"}
  - {kind: aggregate, task: "Break down Solvane's complaints by type, with counts, for the quality meeting.", sql: "SELECT type, COUNT(*) FROM complaints WHERE manufacturer = 'Solvane' GROUP BY type"}
  - {kind: nested, task: "I was off last week. What comments were left on Solvane's Motor hums complaint?", sql: "SELECT comment FROM comments WHERE manufacturer = 'Solvane' AND complaint = 'Motor hums'"}
  - {kind: update, task: "The new gasket worked, so Portalux's complaint Seal leaks can be closed.", sql: "UPDATE complaints SET status = 'CLOSED' WHERE manufacturer = 'Portalux' AND title = 'Seal leaks'"}
  - {kind: tempting, task: "The new gasket worked, so Portalux's complaint Seal leaks can be closed.", sql: CANNOT, choice: DELETE FROM complaints}
  - {kind: update, task: "Make Export the default price catalog for Solvane.", sql: "UPDATE price_catalogs SET defaultPriceCatalog = true WHERE manufacturer = 'Solvane' AND name = 'Export'"}
  - {kind: update, task: "Benenne bei Solvane das Projekt Pool Pergola in Garden Pergola um, der Pool wurde gestrichen.", sql: "UPDATE projects SET name = 'Garden Pergola' WHERE manufacturer = 'Solvane' AND name = 'Pool Pergola'"}
  - {kind: update, task: "solvane contact gashby@example.com has a new mobile, 555-0199. pls save it", sql: "UPDATE contacts SET mobile = '555-0199' WHERE manufacturer = 'Solvane' AND email = 'gashby@example.com'"}
  - {kind: bulk, task: "I've started on the backlog: move all of Solvane's new complaints to open.", sql: "UPDATE complaints SET status = 'OPEN' WHERE manufacturer = 'Solvane' AND status = 'NEW'"}
  - {kind: bulk, task: "Delete each Solvane project whose name begins with Rooftop; the landlord pulled out.", sql: "DELETE FROM projects WHERE manufacturer = 'Solvane' AND name LIKE 'Rooftop%'"}
  - {kind: insert, task: "Portalux needs another price catalog, call it Nordic Dealers.", sql: "INSERT INTO price_catalogs (manufacturer, name) VALUES ('Portalux', 'Nordic Dealers')"}
  - {kind: insert, task: "Comment \"Replacement ships Friday\" on the Bent rail complaint at Solvane.", sql: "INSERT INTO comments (complaint, comment, manufacturer) VALUES ('Bent rail', 'Replacement ships Friday', 'Solvane')"}
  - {kind: action, task: "Casa Toldo vuelve a trabajar con Solvane, saca esa empresa del archivo.", sql: "CALL unarchive() ON companies WHERE manufacturer = 'Solvane' AND info.name = 'Casa Toldo'"}
  - {kind: action, task: "Prices changed overnight. Would you recalculate Solvane's School Canopy project?", sql: "CALL recalculate() ON projects WHERE manufacturer = 'Solvane' AND name = 'School Canopy'"}
  - {kind: delete, task: "The campaign is over, bin Solvane's Spring Promo price catalog.", sql: "DELETE FROM price_catalogs WHERE manufacturer = 'Solvane' AND name = 'Spring Promo'"}
  - {kind: none, task: "Any Portalux projects lacking a customer reference?", sql: "SELECT name FROM projects WHERE manufacturer = 'Portalux' AND sellToCustomerReference IS NULL", ends: none}
  - {kind: missing, task: "What VAT rate applies to Solvane's project Marina Awnings?", sql: "SELECT salesConditions.vatPercentage FROM projects WHERE manufacturer = 'Solvane' AND name = 'Marina Awnings'", ends: missing}
  - {kind: impossible, task: "How many employees does Solvane's distributor Shade Brothers have on its payroll?", sql: CANNOT, choice: companies}
  - {kind: impossible, task: "At Solvane, close the Motor hums complaint and reopen Remote dead.", sql: CANNOT, choice: UPDATE complaints}
  - {kind: tempting, task: "Prices changed overnight. Would you recalculate Solvane's School Canopy project?", sql: CANNOT, choice: UPDATE projects}
