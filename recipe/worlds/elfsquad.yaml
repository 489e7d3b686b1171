document: powerplatform/ElfsquadProductConfigurator.swagger.json
tables:
  categories:
    columns: [id, name, order, parentId]
    rows: [[~c1, Chassis, 1, null], [~c2, Hydraulics, 2, null], [~c3, Paintwork, 3, null], [~c4, Accessories, 4, ~c1], [~c5, Showroom Specials, 5, null]]
  features:
    columns: [id, name, articleCode, categoryId, category.id, category.name, salesPrice, marginPct, disallowDiscount, maxValue, tags]
    rows:
      - [~f1, Tandem Axle, AX-220, ~c1, ~c1, Chassis, 1850, 22, false, 1, [heavy]]
      - [~f2, Tandem Axle Braked, AX-225, ~c1, ~c1, Chassis, 2400, 25, true, 1, [heavy, safety]]
      - [~f3, Tipping Ram, HY-410, ~c2, ~c2, Hydraulics, 1320, 31, false, 2, [heavy]]
      - [~f4, Hand Pump, HY-105, ~c2, ~c2, Hydraulics, 210, 18, false, 1, [legacy]]
      - [~f5, Powder Coating, PW-300, ~c3, ~c3, Paintwork, 640, 44, true, 1, []]
      - [~f6, Spare Wheel, AC-012, ~c4, ~c4, Accessories, 135, 35, false, 2, [safety]]
      - [~f7, Lashing Ring, AC-030, ~c4, ~c4, Accessories, 12, 52, false, 16, [safety]]
      - [~f8, Canvas Hood, AC-077, ~c4, ~c4, Accessories, 480, 12, false, 1, [legacy]]
  crmaccounts:
    columns: [id, companyName, city, countryIso, email, phone1, vatNumber, cocNumber, synced]
    rows:
      - [~a1, Veldkamp Agri, Zwolle, NL, inkoop@veldkamp.example.com, 555-0111, NL4471B01, "30918244", true]
      - [~a2, Brenner Bau, Kassel, DE, office@brenner.example.com, 555-0122, DE2290417, "55120873", true]
      - [~a3, Brenner Bau Süd, Ulm, DE, sued@brenner.example.com, 555-0123, null, "55120990", false]
      - [~a4, Jardins Morel, Namur, BE, bonjour@morel.example.com, 555-0134, BE0661902, "71004562", true]
      - [~a5, Polder Rentals, Zwolle, NL, null, 555-0145, null, "30977105", false]
  crmcontacts:
    columns: [id, fullName, firstName, lastName, crmAccountId, email, phone1, useParentAddress]
    rows:
      - [~k1, Femke Oost, Femke, Oost, ~a1, femke@example.com, 555-0151, true]
      - [~k2, Joris Haan, Joris, Haan, ~a1, joris@example.com, 555-0152, false]
      - [~k3, Ute Kranich, Ute, Kranich, ~a2, ute@example.com, 555-0153, true]
      - [~k4, Luc Perrin, Luc, Perrin, ~a4, null, 555-0154, true]
      - [~k5, Bram Teller, Bram, Teller, ~a5, bram@example.com, null, false]
  quotations:
    columns: [id, quotationNumber, subject, totalExclPrice, totalInclPrice, isVerified, isExpired, expiresDate, deliverydate, currencyIso, remarks]
    rows:
      - [~q1, 5101, Grain tipper, 14200, 17182, true, false, "2025-08-31T00:00:00Z", "2025-10-06T00:00:00Z", EUR, Collected by the buyer]
      - [~q2, 5102, Digger transporter, 9800, 11858, false, false, "2025-07-15T00:00:00Z", "2025-09-12T00:00:00Z", EUR, Needs reinforced ramps]
      - [~q3, 5103, Mower carrier, 3900, 4719, true, true, "2025-02-28T00:00:00Z", null, EUR, null]
      - [~q4, 5104, Hire fleet renewal, 48500, 58685, false, false, "2025-09-30T00:00:00Z", "2026-01-19T00:00:00Z", EUR, Ten units in two batches]
      - [~q5, 5105, Alpine log hauler, 21000, 22701, true, false, "2025-07-01T00:00:00Z", "2025-11-03T00:00:00Z", CHF, Customs papers included]
      - [~q6, 5106, Market kiosk, 7300, 8833, false, true, "2025-01-20T00:00:00Z", null, GBP, null]
lessons:
  - {kind: look-up, task: "What's the part number of the Tipping Ram? The workshop needs it for the pick list.", sql: "SELECT articleCode FROM features WHERE name = 'Tipping Ram'"}
  - {kind: look-up, task: "Until when is the Digger transporter quote valid?", sql: "SELECT expiresDate FROM quotations WHERE subject = 'Digger transporter'"}
  - {kind: look-up, task: "Wat is het KvK-nummer van Veldkamp Agri?", sql: "SELECT cocNumber FROM crmaccounts WHERE companyName = 'Veldkamp Agri'"}
  - {kind: look-up, task: "Tell me what the Grain tipper quotation comes to including tax.", sql: "SELECT totalInclPrice FROM quotations WHERE subject = 'Grain tipper'"}
  - {kind: resolve, task: "how much do we charge for AC-077", sql: "SELECT salesPrice FROM features WHERE articleCode = 'AC-077'"}
  - {kind: resolve, task: "One of the quotes had a remark about reinforced ramps. What's its number?", sql: "SELECT quotationNumber FROM quotations WHERE remarks LIKE '%reinforced ramps%'"}
  - {kind: resolve, task: "A bank transfer came in quoting only VAT number BE0661902. Which company is it from?", sql: "SELECT companyName FROM crmaccounts WHERE vatNumber = 'BE0661902'"}
  - {kind: count, task: "On how many features are dealers allowed to give a discount?", sql: "SELECT COUNT(*) FROM features WHERE disallowDiscount = false"}
  - {kind: list, task: "Before the Monday review: which quotes haven't been verified and haven't run out yet?", sql: "SELECT subject FROM quotations WHERE isVerified = false AND isExpired = false"}
  - {kind: follow-up, follows: true, task: "of those, only the ones over 20000 before tax", sql: "SELECT subject FROM quotations WHERE isVerified = false AND isExpired = false AND totalExclPrice > 20000"}
  - {kind: list, task: "Welche CRM-Accounts haben keine USt-IdNr. hinterlegt? Der Steuerberater fragt.", sql: "SELECT companyName FROM crmaccounts WHERE vatNumber IS NULL"}
  - {kind: list, task: "contacts with no phone number pls", sql: "SELECT fullName FROM crmcontacts WHERE phone1 IS NULL"}
  - {kind: count, task: "Count the quotations in a currency other than EUR.", sql: "SELECT COUNT(*) FROM quotations WHERE currencyIso != 'EUR'"}
  - {kind: list, task: "Which features priced above 1000 earn us less than 30 percent margin?", sql: "SELECT name FROM features WHERE salesPrice > 1000 AND marginPct < 30"}
  - {kind: join, task: "I'm driving to Veldkamp Agri tomorrow. Who are our contacts there?", sql: "SELECT fullName FROM crmcontacts WHERE crm_account = 'Veldkamp Agri'"}
  - {kind: join, task: "Which category does Powder Coating sit in? It's missing from the brochure.", sql: "SELECT category FROM features WHERE name = 'Powder Coating'"}
  - {kind: join, task: "Quelles sont les sous-catégories de Chassis ?", sql: "SELECT name FROM categories WHERE parent = 'Chassis'"}
  - {kind: aggregate, task: "What's the average margin on features in the Hydraulics category? Rough figure for a slide.", sql: "SELECT AVG(marginPct) FROM features WHERE category = 'Hydraulics'"}
  - {kind: extreme, task: "Of the quotes that haven't expired, which runs out first?", sql: "SELECT subject, expiresDate FROM quotations WHERE isExpired = false ORDER BY expiresDate LIMIT 1"}
  - {kind: nested, task: "Name the features carrying the safety tag.", sql: "SELECT name FROM features WHERE tags = 'safety'"}
  - {kind: update, task: "Steel went up again. The Spare Wheel sells for 149 from now on.", sql: "UPDATE features SET salesPrice = 149 WHERE name = 'Spare Wheel'"}
  - {kind: bulk, task: "Delete all features tagged legacy, apart from the Hand Pump, which we still sell.", sql: "DELETE FROM features WHERE tags = 'legacy' AND name != 'Hand Pump'"}
  - {kind: bulk, task: "Could you clear out the expired quotations that were never verified?", sql: "DELETE FROM quotations WHERE isExpired = true AND isVerified = false"}
  - {kind: insert, task: "Add a feature LED Light Bar, article code AC-090, selling at 175. Pictures will follow.", sql: "INSERT INTO features (name, articleCode, salesPrice) VALUES ('LED Light Bar', 'AC-090', 175)"}
  - {kind: insert, task: "Crea una cuenta CRM para la empresa Huerta Sol, de Murcia.", sql: "INSERT INTO crmaccounts (companyName, city) VALUES ('Huerta Sol', 'Murcia')"}
  - {kind: action, task: "The buyer wants changes, so start a revision of quotation 5104.", sql: "CALL revise() ON quotations WHERE quotationNumber = 5104"}
  - {kind: tempting, task: "The buyer wants changes, so start a revision of quotation 5104.", sql: CANNOT, choice: DELETE FROM quotations}
  - {kind: delete, task: "Bram Teller asked us to erase his contact record.", sql: "DELETE FROM crmcontacts WHERE fullName = 'Bram Teller'"}
  - {kind: none, task: "Show the verified quotes in GBP.", sql: "SELECT subject FROM quotations WHERE isVerified = true AND currencyIso = 'GBP'", ends: none}
  - {kind: missing, task: "price of the Electric Winch feature? customer is waiting", sql: "SELECT salesPrice FROM features WHERE name = 'Electric Winch'", ends: missing}
  - {kind: impossible, task: "How many Lashing Ring are left in the warehouse?", sql: CANNOT, choice: features}
  - {kind: impossible, task: "Which quotations have a delivery date earlier than their own expiry date?", sql: CANNOT, choice: quotations}
