document: stripe/spec3.yaml
tables:
  products:
    columns: [id, name, active, shippable, description, statement_descriptor, unit_label, package_dimensions.weight]
    rows:
      - [~prod1, Trail Kettle, true, true, Titanium pot with a folding handle, FERN KETTLE, piece, 9]
      - [~prod2, Trail Kettle Classic, false, true, Enamel pot, FERN CLASSIC, piece, 21]
      - [~prod3, Route Planner, true, false, Offline maps for hikers, FERN MAPS, seat, null]
      - [~prod4, Storm Tarp, true, true, Shelter for two with taped seams, null, piece, 17]
      - [~prod5, Guide Club, true, false, Members get guided walks, FERN CLUB, member, null]
      - [~prod6, Sample Mug, false, true, null, null, piece, 12]
  prices:
    columns: [id, nickname, product, active, currency, unit_amount, type, recurring.interval, lookup_key]
    rows:
      - [~price1, Kettle retail, ~prod1, true, usd, 5400, one_time, null, kettle_us]
      - [~price2, Planner monthly, ~prod3, true, usd, 700, recurring, month, planner_m]
      - [~price3, Planner yearly, ~prod3, true, usd, 6900, recurring, year, planner_y]
      - [~price4, Planner Europe, ~prod3, false, eur, 650, recurring, month, null]
      - [~price5, Tarp retail, ~prod4, true, eur, 11900, one_time, null, tarp_eu]
      - [~price6, Club founders, ~prod5, false, usd, 9900, recurring, year, null]
      - [~price7, Club standard, ~prod5, true, usd, 1500, recurring, month, club_m]
  coupons:
    columns: [id, name, percent_off, duration, duration_in_months, max_redemptions, times_redeemed, valid]
    rows:
      - [~co1, Thaw Sale, 15, once, null, 500, 212, true]
      - [~co2, Staff Perk, 40, forever, null, null, 18, true]
      - [~co3, Comeback, 25, repeating, 3, 100, 100, false]
      - [~co4, Podcast Listeners, 10, repeating, 6, null, 0, true]
      - [~co5, Flash Friday, 30, once, null, 50, 0, false]
  promotion_codes:
    columns: [id, code, coupon.id, coupon.name, active, times_redeemed, max_redemptions, restrictions.first_time_transaction]
    rows:
      - [~promo1, THAW15, ~co1, Thaw Sale, true, 160, 300, false]
      - [~promo2, MELT15, ~co1, Thaw Sale, true, 52, 200, true]
      - [~promo3, CREW40, ~co2, Staff Perk, true, 18, null, false]
      - [~promo4, MISSYOU, ~co3, Comeback, false, 100, 100, false]
      - [~promo5, EARBUDS, ~co4, Podcast Listeners, true, 0, null, true]
  shipping_rates:
    columns: [id, display_name, active, fixed_amount.amount, fixed_amount.currency, delivery_estimate.maximum.value]
    rows:
      - [~shr1, Slow Parcel, true, 450, usd, 8]
      - [~shr2, Overnight Courier, true, 2400, usd, 1]
      - [~shr3, Island Ferry, false, 1300, eur, 12]
  tax_rates:
    columns: [id, display_name, percentage, inclusive, active, country, jurisdiction]
    rows:
      - [~txr1, MwSt voll, 19, true, true, DE, Germany]
      - [~txr2, MwSt Krise, 16, true, false, DE, Germany]
      - [~txr3, BTW hoog, 21, true, true, NL, Netherlands]
      - [~txr4, Maine Sales, 5.5, false, true, US, Maine]
lessons:
  - {kind: look-up, task: "A buyer doesn't recognise a charge. What text shows up on the bank statement for the product Route Planner?", sql: "SELECT statement_descriptor FROM products WHERE name = 'Route Planner'"}
  - {kind: look-up, task: "how often has the promotion code THAW15 been used", sql: "SELECT times_redeemed FROM promotion_codes WHERE code = 'THAW15'"}
  - {kind: look-up, task: "How big is the Comeback discount, and for how many months does it run?", sql: "SELECT percent_off, duration_in_months FROM coupons WHERE name = 'Comeback'"}
  - {kind: resolve, task: "The checkout code mentions planner_y. What currency is that price in?", sql: "SELECT currency FROM prices WHERE lookup_key = 'planner_y'"}
  - {kind: resolve, task: "What's the product with the folding handle called again?", sql: "SELECT name FROM products WHERE description LIKE '%folding handle%'"}
  - {kind: count, task: "Hoeveel producten zijn niet meer actief?", sql: "SELECT COUNT(*) FROM products WHERE active = false"}
  - {kind: list, task: "Show me coupons that are still valid but that nobody has ever redeemed. Marketing is asking.", sql: "SELECT name FROM coupons WHERE valid = true AND times_redeemed = 0"}
  - {kind: list, task: "which promo codes have no cap on redemptions?", sql: "SELECT code FROM promotion_codes WHERE max_redemptions IS NULL"}
  - {kind: count, task: "Count the active prices that aren't in US dollars.", sql: "SELECT COUNT(*) FROM prices WHERE active = true AND currency != 'usd'"}
  - {kind: join, task: "Which promo codes hang off the Thaw Sale coupon?", sql: "SELECT code FROM promotion_codes WHERE coupon = 'Thaw Sale'"}
  - {kind: follow-up, follows: true, task: "ok deactivate those", sql: "UPDATE promotion_codes SET active = false WHERE coupon = 'Thaw Sale'"}
  - {kind: join, task: "Which product has the most prices attached? Trying to tidy up before the relaunch.", sql: "SELECT product, COUNT(*) FROM prices GROUP BY product ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which product has the most prices attached? Trying to tidy up before the relaunch.", sql: CANNOT, choice: products}
  - {kind: join, task: "Für welches Produkt gilt der Preis Club founders?", sql: "SELECT product FROM prices WHERE nickname = 'Club founders'"}
  - {kind: extreme, task: "Cheapest shipping option that's still active?", sql: "SELECT display_name, fixed_amount.amount FROM shipping_rates WHERE active = true ORDER BY fixed_amount.amount LIMIT 1"}
  - {kind: aggregate, task: "I need the average percentage of our inclusive tax rates", sql: "SELECT AVG(percentage) FROM tax_rates WHERE inclusive = true"}
  - {kind: nested, task: "The courier wants to know how heavy the Storm Tarp package is.", sql: "SELECT package_dimensions.weight FROM products WHERE name = 'Storm Tarp'"}
  - {kind: update, task: "Archive the product Trail Kettle, we're sold out. Don't delete it, it'll be back in autumn.", sql: "UPDATE products SET active = false WHERE name = 'Trail Kettle'"}
  - {kind: tempting, task: "Archive the product Trail Kettle, we're sold out. Don't delete it, it'll be back in autumn.", sql: CANNOT, choice: DELETE FROM products}
  - {kind: update, task: "Guide Club now comes with a welcome box, so it needs to be shippable.", sql: "UPDATE products SET shippable = true WHERE name = 'Guide Club'"}
  - {kind: update, task: "Renomeia o cupão Staff Perk para Team Discount, por favor.", sql: "UPDATE coupons SET name = 'Team Discount' WHERE name = 'Staff Perk'"}
  - {kind: update, task: "Boats are running again! Can you turn the Island Ferry shipping rate back on?", sql: "UPDATE shipping_rates SET active = true WHERE display_name = 'Island Ferry'"}
  - {kind: bulk, task: "Retire every monthly price apart from Club standard.", sql: "UPDATE prices SET active = false WHERE recurring.interval = 'month' AND nickname != 'Club standard'"}
  - {kind: bulk, task: "spring cleaning: delete the coupons that are no longer valid", sql: "DELETE FROM coupons WHERE valid = false"}
  - {kind: insert, task: "Make a coupon named Rainy Day, 20 percent off, limited to 250 redemptions.", sql: "INSERT INTO coupons (name, percent_off, max_redemptions) VALUES ('Rainy Day', 20, 250)"}
  - {kind: insert, task: "We need a new tax rate \"Moms\", 25%, included in the price, country SE. Launch is Monday.", sql: "INSERT INTO tax_rates (display_name, inclusive, percentage, country) VALUES ('Moms', true, 25, 'SE')"}
  - {kind: insert, task: "Add the promo code HIKECAST for the Podcast Listeners coupon", sql: "INSERT INTO promotion_codes (coupon, code) VALUES ('Podcast Listeners', 'HIKECAST')"}
  - {kind: delete, task: "Usuń produkt Sample Mug, to był tylko test.", sql: "DELETE FROM products WHERE name = 'Sample Mug'"}
  - {kind: none, task: "Which prices does Guide Club have in eur?", sql: "SELECT nickname FROM prices WHERE product = 'Guide Club' AND currency = 'eur'", ends: none}
  - {kind: missing, task: "Is the product Bivvy Bag active?", sql: "SELECT active FROM products WHERE name = 'Bivvy Bag'", ends: missing}
  - {kind: impossible, task: "How many units of Storm Tarp are left in the warehouse?", sql: CANNOT, choice: products}
  - {kind: impossible, task: "Which promotion codes have been redeemed exactly as often as their own maximum allows?", sql: CANNOT, choice: promotion_codes}
