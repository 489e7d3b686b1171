document: powerplatform/Shopranos.swagger.json
tables:
  customers:
    columns: [id, code, name, tin, email, contact, phone, address.city, status, shopType, tags, notes]
    rows:
      - [~c1, K-201, Olive Yard, "804417263", buy@oliveyard.example.com, Eleni Vrana, 555-0141, Patras, Active, B2B, [wholesale], Deliver before noon]
      - [~c2, K-202, Olive Yard Express, "804417990", express@oliveyard.example.com, Niko Stavrou, 555-0142, Athens, Active, Both, [wholesale, newsletter], null]
      - [~c3, K-310, Hotel Meltemi, "771200458", desk@meltemi.example.com, Dora Lazari, 555-0163, Volos, Active, B2B, [seasonal, vip], Use the loading ramp at the back]
      - [~c4, K-415, Corner Deli, "690335127", null, Sam Okoro, 555-0177, Athens, StopOrder, B2B, [], Two cheques bounced]
      - [~c5, K-520, Irina Petsa, null, ipetsa@example.com, null, 555-0188, Athens, Active, B2C, [newsletter], null]
      - [~c6, K-533, Blue Oar Tavern, "655901342", oar@example.com, Tasos Remos, 555-0190, Volos, Inactive, B2B, [seasonal], Shut for renovation]
  order:
    columns: [id, code, customerId, totalAmount, vatAmount, financialStatus, fulfillmentStatus, deliveryDate, insertDate, shippingAddress.city, tags, notes]
    rows:
      - [~o1, SO-7001, ~c1, 1240, 240, Authorized, Fulfilled, "2025-03-07T00:00:00Z", "2025-03-03T10:00:00Z", Patras, [], null]
      - [~o2, SO-7002, ~c3, 3100, 600, PartiallyPaid, Partial, "2025-04-18T00:00:00Z", "2025-04-02T10:00:00Z", Volos, [urgent], For the wedding banquet]
      - [~o3, SO-7003, ~c1, 496, 96, Pending, Partial, "2025-04-25T00:00:00Z", "2025-04-14T10:00:00Z", Patras, [fragile], null]
      - [~o4, SO-7004, ~c4, 186, 36, Voided, Restocked, null, "2025-04-20T10:00:00Z", Athens, [], Entered twice]
      - [~o5, SO-7005, ~c5, 62, 12, Refunded, Restocked, "2025-05-06T00:00:00Z", "2025-05-02T10:00:00Z", Athens, [fragile], Jars arrived cracked]
      - [~o6, SO-7006, ~c1, 868, 168, Pending, Fulfilled, "2025-05-20T00:00:00Z", "2025-05-12T10:00:00Z", Corinth, [urgent], null]
      - [~o7, SO-7007, ~c2, 372, 72, Pending, Partial, null, "2025-05-19T10:00:00Z", Athens, [], null]
      - [~o8, SO-7008, ~c3, 1550, 300, Authorized, Fulfilled, "2025-06-03T00:00:00Z", "2025-05-27T10:00:00Z", Volos, [], Leave at reception]
  locations:
    columns: [id, name, isActive, address.city, phone]
    rows:
      - [~l1, Harbour Depot, true, Piraeus, 555-0101]
      - [~l2, North Hub, true, Larissa, 555-0102]
      - [~l3, Market Stall, false, Athens, null]
  products:
    columns: [id, title, status]
    rows: [[~p1, Thyme Honey, Active], [~p2, Fig Jam, Active], [~p3, Sea Salt Flakes, Active], [~p4, Mountain Tea, Draft]]
  inventory_levels:
    columns: [id, productId, locationId, quantity]
    rows:
      - [~i1, ~p1, ~l1, 140]
      - [~i2, ~p1, ~l2, 35]
      - [~i3, ~p2, ~l1, 8]
      - [~i4, ~p2, ~l2, 0]
      - [~i5, ~p3, ~l1, 410]
      - [~i6, ~p4, ~l3, 12]
  customer_groups:
    columns: [id, title, status]
    rows: [[~g1, Island Resellers, Active], [~g2, Early Birds, Draft], [~g3, Trade Fair Leads, Archived]]
lessons:
  - {kind: look-up, task: "Who do I ask for when I ring Hotel Meltemi, and on what number?", sql: "SELECT contact, phone FROM customers WHERE name = 'Hotel Meltemi'"}
  - {kind: look-up, task: "Accounting needs Corner Deli's tax ID for the reminder letter.", sql: "SELECT tin FROM customers WHERE name = 'Corner Deli'"}
  - {kind: look-up, task: "has order SO-7003 been paid?", sql: "SELECT financialStatus FROM order WHERE code = 'SO-7003'"}
  - {kind: resolve, task: "Got a mail from oar@example.com with no signature. Which customer is that?", sql: "SELECT name FROM customers WHERE email = 'oar@example.com'"}
  - {kind: resolve, task: "The driver can't recall which customer has the loading ramp. Who is it?", sql: "SELECT name FROM customers WHERE notes LIKE '%loading ramp%'"}
  - {kind: count, task: "Hoeveel orders zijn maar gedeeltelijk uitgeleverd?", sql: "SELECT COUNT(*) FROM order WHERE fulfillmentStatus = 'Partial'"}
  - {kind: list, task: "How many orders above 400 still have payment pending? I'm doing the chasing.", sql: "SELECT COUNT(*) FROM order WHERE totalAmount > 400 AND financialStatus = 'Pending'"}
  - {kind: follow-up, follows: true, task: "now tag them overdue", sql: "UPDATE order SET tags = list_add(tags, 'overdue') WHERE totalAmount > 400 AND financialStatus = 'Pending'"}
  - {kind: list, task: "which of our locations are switched off", sql: "SELECT name FROM locations WHERE isActive = false"}
  - {kind: count, task: "How many B2B customers are based outside Athens?", sql: "SELECT COUNT(*) FROM customers WHERE shopType = 'B2B' AND address.city != 'Athens'"}
  - {kind: join, task: "How much Thyme Honey is in stock at North Hub? A van leaves at two.", sql: "SELECT quantity FROM inventory_levels WHERE product = 'Thyme Honey' AND location = 'North Hub'"}
  - {kind: tempting, task: "How much Thyme Honey is in stock at North Hub? A van leaves at two.", sql: CANNOT, choice: inventory_level_expected_inventory_lines}
  - {kind: join, task: "Qual cliente fez mais pedidos?", sql: "SELECT customer, COUNT(*) FROM order GROUP BY customer ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Which products have fewer than 10 in stock at Harbour Depot? I'm about to reorder.", sql: "SELECT product FROM inventory_levels WHERE quantity < 10 AND location = 'Harbour Depot'"}
  - {kind: aggregate, task: "For the insurance form, add up all the units of stock held at Harbour Depot.", sql: "SELECT SUM(quantity) FROM inventory_levels WHERE location = 'Harbour Depot'"}
  - {kind: extreme, task: "What did Hotel Meltemi's most recently placed order come to?", sql: "SELECT totalAmount FROM order WHERE customer = 'Hotel Meltemi' ORDER BY insertDate DESC LIMIT 1"}
  - {kind: nested, task: "Total value of the orders shipping to Volos, please", sql: "SELECT SUM(totalAmount) FROM order WHERE shippingAddress.city = 'Volos'"}
  - {kind: update, task: "Blue Oar Tavern has reopened, so reactivate them.", sql: "UPDATE customers SET status = 'Active' WHERE name = 'Blue Oar Tavern'"}
  - {kind: update, task: "The ferry is on strike. Push the delivery of SO-7008 to 10 June 2025 and don't touch anything else.", sql: "UPDATE order SET deliveryDate = '2025-06-10' WHERE code = 'SO-7008'"}
  - {kind: update, task: "Inventur ist durch: Der Bestand von Fig Jam im Harbour Depot beträgt 26. Bitte eintragen.", sql: "UPDATE inventory_levels SET quantity = 26 WHERE product = 'Fig Jam' AND location = 'Harbour Depot'"}
  - {kind: update, task: "can you deactivate the North Hub location while the roof is being repaired", sql: "UPDATE locations SET isActive = false WHERE name = 'North Hub'"}
  - {kind: tempting, task: "can you deactivate the North Hub location while the roof is being repaired", sql: CANNOT, choice: DELETE FROM locations}
  - {kind: bulk, task: "Every customer tagged seasonal goes inactive until Easter.", sql: "UPDATE customers SET status = 'Inactive' WHERE tags = 'seasonal'"}
  - {kind: bulk, task: "Get rid of the voided orders placed before 1 May 2025. Refunded ones have to stay.", sql: "DELETE FROM order WHERE financialStatus = 'Voided' AND insertDate < '2025-05-01'"}
  - {kind: insert, task: "New B2B customer from the fair: Saffron Bakery, email hello@saffron.example.com. Please set them up.", sql: "INSERT INTO customers (name, email, shopType) VALUES ('Saffron Bakery', 'hello@saffron.example.com', 'B2B')"}
  - {kind: insert, task: "Załóż grupę klientów o nazwie Cruise Caterers jako wersję roboczą.", sql: "INSERT INTO customer_groups (title, status) VALUES ('Cruise Caterers', 'Draft')"}
  - {kind: list edit, task: "Irina Petsa unsubscribed - drop her newsletter tag", sql: "UPDATE customers SET tags = list_remove(tags, 'newsletter') WHERE name = 'Irina Petsa'"}
  - {kind: delete, task: "The customer group Trade Fair Leads can go for good.", sql: "DELETE FROM customer_groups WHERE title = 'Trade Fair Leads'"}
  - {kind: none, task: "Are there refunded orders for Hotel Meltemi? List them.", sql: "SELECT code FROM order WHERE financialStatus = 'Refunded' AND customer = 'Hotel Meltemi'", ends: none}
  - {kind: missing, task: "phone number of the Airport Annex location?", sql: "SELECT phone FROM locations WHERE name = 'Airport Annex'", ends: missing}
  - {kind: impossible, task: "How many square metres does Harbour Depot have?", sql: CANNOT, choice: locations}
  - {kind: impossible, task: "Double the stock quantity of everything at Market Stall.", sql: CANNOT, choice: UPDATE inventory_levels}
