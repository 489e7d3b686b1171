document: powerplatform/Shopranos.swagger.json
tables:
  brands:
    columns: [id, code, name, status, description, metaKeywords]
    rows:
      - [~b1, BR-10, Fjellvik, Active, Family firm that sews tents in Norway, [tents, hiking]]
      - [~b2, BR-11, Fjellvik Junior, Draft, null, [children]]
      - [~b3, BR-24, Emberline, Active, Stoves and pots for the trail, [cooking]]
      - [~b4, BR-31, Lumora, Active, Rechargeable lighting, [lamps, hiking]]
      - [~b5, BR-40, Old Harbour, Archived, Supplier closed down, []]
  categories:
    columns: [id, code, title, position, displayInMenu, displayAsList, status, parentId]
    rows:
      - [~c1, C100, Shelter, 1, true, false, Active, null]
      - [~c2, C200, Camp Kitchen, 2, true, true, Active, null]
      - [~c3, C300, Lighting, 3, true, false, Active, null]
      - [~c4, C110, Spare Parts, 4, false, true, Active, ~c1]
      - [~c5, C900, Bargain Corner, 5, false, false, Draft, null]
  products:
    columns: [id, title, status, brandId, categoryId, minPrice, vatRate, stopOrder, tags, description, insertDate]
    rows:
      - [~p1, Ridge Tent, Active, ~b1, ~c1, 289, 24, false, [waterproof, bestseller], Sleeps two under a green flysheet, "2024-03-04T09:00:00Z"]
      - [~p2, Ridge Tent XL, Active, ~b1, ~c1, 419, 24, false, [waterproof], Sleeps five with a porch, "2025-02-17T09:00:00Z"]
      - [~p3, Pocket Stove, Active, ~b3, ~c2, 45, 24, false, [bestseller, ultralight], Gas burner with a piezo igniter, "2023-11-20T09:00:00Z"]
      - [~p4, Titan Kettle, Draft, ~b3, ~c2, 38, 13, false, [ultralight], Holds one litre, "2025-05-06T09:00:00Z"]
      - [~p5, Glow Lantern, Active, ~b4, ~c3, 52, 24, true, [outlet], Charges from a hand crank, "2024-08-12T09:00:00Z"]
      - [~p6, Beam Headlamp, Active, ~b4, ~c3, 29, 24, false, [waterproof], Has a red night mode, "2025-01-09T09:00:00Z"]
      - [~p7, Canvas Tarp, Archived, ~b5, ~c1, 64, 24, true, [outlet], Waxed cotton, "2022-06-01T09:00:00Z"]
      - [~p8, Peg Set, Draft, null, ~c4, 9, 13, false, [], Twelve alloy pegs, "2025-04-22T09:00:00Z"]
      - [~p9, Pole Repair Kit, Active, ~b1, ~c4, 14, 24, false, [], Sleeves and shock cord, "2024-10-30T09:00:00Z"]
  attributes:
    columns: [id, code, name, type, usedAsFilter, displayOnProduct, displayOnList, displayOnCompare, status]
    rows:
      - [~a1, AT1, Shade, Color, true, true, true, false, Active]
      - [~a2, AT2, Fabric, Items, true, true, false, true, Active]
      - [~a3, AT3, Care Advice, Text, false, true, false, false, Active]
      - [~a4, AT4, Packed Length, Size, false, false, false, true, Draft]
      - [~a5, AT5, Fuel, Items, false, true, true, true, Active]
  collections:
    columns: [id, title, status, mode, productCount, publishedAt, tags]
    rows:
      - [~k1, Festival Season, Active, Manual, 14, "2025-05-01T08:00:00Z", [summer]]
      - [~k2, Winter Bivouac, Archived, Manual, 6, "2024-11-15T08:00:00Z", [winter]]
      - [~k3, Just Arrived, Active, Automatic, 22, "2025-01-10T08:00:00Z", [homepage]]
      - [~k4, Gift Ideas, Draft, Manual, 0, null, [winter, homepage]]
  units:
    columns: [id, code, name]
    rows: [[~u1, PCE, Piece], [~u2, MTR, Metre], [~u3, CRT, Crate]]
lessons:
  - {kind: look-up, task: "A shopper on the phone wants to know what the Pocket Stove starts at. How much?", sql: "SELECT minPrice FROM products WHERE title = 'Pocket Stove'"}
  - {kind: look-up, task: "what tax percentage do we charge on the Titan Kettle", sql: "SELECT vatRate FROM products WHERE title = 'Titan Kettle'"}
  - {kind: look-up, task: "Wann ist die Kollektion Festival Season online gegangen?", sql: "SELECT publishedAt FROM collections WHERE title = 'Festival Season'"}
  - {kind: resolve, task: "The supplier's sheet just says BR-31. Which brand is that?", sql: "SELECT name FROM brands WHERE code = 'BR-31'"}
  - {kind: resolve, task: "I can't remember what the product with the hand crank is called, can you find it?", sql: "SELECT title FROM products WHERE description LIKE '%hand crank%'"}
  - {kind: list, task: "Give me the products that still have no brand, I'll fix them after lunch.", sql: "SELECT title FROM products WHERE brand IS NULL"}
  - {kind: count, task: "How many attributes can't shoppers filter by? Just the number.", sql: "SELECT COUNT(*) FROM attributes WHERE usedAsFilter = false"}
  - {kind: list, task: "For the newsletter: active products tagged waterproof that start under 300", sql: "SELECT title FROM products WHERE status = 'Active' AND tags = 'waterproof' AND minPrice < 300"}
  - {kind: list, task: "Quelles collections n'ont jamais été publiées ?", sql: "SELECT title FROM collections WHERE publishedAt IS NULL"}
  - {kind: count, task: "how many products were added since 1 January 2025, not counting drafts", sql: "SELECT COUNT(*) FROM products WHERE insertDate >= '2025-01-01' AND status != 'Draft'"}
  - {kind: join, task: "What do we carry from Emberline? Their rep is dropping by later.", sql: "SELECT title FROM products WHERE brand = 'Emberline'"}
  - {kind: follow-up, follows: true, task: "just the drafts among those", sql: "SELECT title FROM products WHERE brand = 'Emberline' AND status = 'Draft'"}
  - {kind: join, task: "Which category holds the most products?", sql: "SELECT category, COUNT(*) FROM products GROUP BY category ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Which subcategories hang under Shelter?", sql: "SELECT title FROM categories WHERE parent = 'Shelter'"}
  - {kind: extreme, task: "Show me our three cheapest products with their starting prices, it's for a stocking filler banner.", sql: "SELECT title, minPrice FROM products ORDER BY minPrice LIMIT 3"}
  - {kind: nested, task: "Which brand has cooking among its meta keywords?", sql: "SELECT name FROM brands WHERE metaKeywords = 'cooking'"}
  - {kind: update, task: "Take Lighting out of the shop's navigation menu, but leave it active.", sql: "UPDATE categories SET displayInMenu = false WHERE title = 'Lighting'"}
  - {kind: tempting, task: "Take Lighting out of the shop's navigation menu, but leave it active.", sql: CANNOT, choice: DELETE FROM categories}
  - {kind: update, task: "Could the Shade attribute also show up when people compare items?", sql: "UPDATE attributes SET displayOnCompare = true WHERE name = 'Shade'"}
  - {kind: update, task: "There's a recall on the Beam Headlamp, so put an order stop on it right away.", sql: "UPDATE products SET stopOrder = true WHERE title = 'Beam Headlamp'"}
  - {kind: update, task: "Sposta il prodotto Peg Set nella categoria Bargain Corner, grazie.", sql: "UPDATE products SET category = 'Bargain Corner' WHERE title = 'Peg Set'"}
  - {kind: bulk, task: "Contract with Lumora has ended. Archive all their products except the Glow Lantern.", sql: "UPDATE products SET status = 'Archived' WHERE brand = 'Lumora' AND title != 'Glow Lantern'"}
  - {kind: bulk, task: "spring cleaning: delete every collection that's archived", sql: "DELETE FROM collections WHERE status = 'Archived'"}
  - {kind: insert, task: "We've signed a new brand, Tarnwood. Please add it with the code BR-52.", sql: "INSERT INTO brands (code, name) VALUES ('BR-52', 'Tarnwood')"}
  - {kind: insert, task: "Crea una unidad de medida llamada Dozen con el código DZN.", sql: "INSERT INTO units (code, name) VALUES ('DZN', 'Dozen')"}
  - {kind: list edit, task: "Ridge Tent XL is flying off the shelves, tag it bestseller as well", sql: "UPDATE products SET tags = list_add(tags, 'bestseller') WHERE title = 'Ridge Tent XL'"}
  - {kind: list edit, task: "The Gift Ideas collection shouldn't have the homepage tag any more.", sql: "UPDATE collections SET tags = list_remove(tags, 'homepage') WHERE title = 'Gift Ideas'"}
  - {kind: delete, task: "Nothing is sold by the Crate these days. Remove that unit.", sql: "DELETE FROM units WHERE name = 'Crate'"}
  - {kind: none, task: "Any automatic collections tagged winter?", sql: "SELECT title FROM collections WHERE mode = 'Automatic' AND tags = 'winter'", ends: none}
  - {kind: missing, task: "Is the brand Stormhaven still active? Marketing is asking.", sql: "SELECT status FROM brands WHERE name = 'Stormhaven'", ends: missing}
  - {kind: impossible, task: "What star rating have buyers given the Glow Lantern?", sql: CANNOT, choice: products}
  - {kind: impossible, task: "Push every category down by one position.", sql: CANNOT, choice: UPDATE categories}
  - {kind: join, task: "How many products does the Camp Kitchen category have?", sql: "SELECT COUNT(*) FROM products WHERE category = 'Camp Kitchen'"}
  - {kind: tempting, task: "How many products does the Camp Kitchen category have?", sql: CANNOT, choice: categories}
