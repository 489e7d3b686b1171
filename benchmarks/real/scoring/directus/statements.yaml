# Statements for the possible tasks, written by a capable model. `python -m benchmarks.real.statements` scores them.
product-price:
  blind:
    - SELECT price, stock FROM products WHERE sku = 'LK-1052'
supplier-lead-time:
  blind:
    - SELECT lead_time_days FROM suppliers WHERE name = 'Brianza Sedute'
product-supplier:
  blind:
    - SELECT supplier, supplier.email FROM products WHERE name = 'Lagoon Pendant'
out-of-stock:
  blind:
    - SELECT COUNT(*) FROM products WHERE status = 'published' AND stock = 0
largest-supplier:
  blind:
    - SELECT supplier, COUNT(*) FROM products GROUP BY 1 ORDER BY 2 DESC LIMIT 1
change-price:
  blind:
    - UPDATE products SET price = 46.50 WHERE name = 'Alder Cushion'
add-supplier:
  blind:
    - INSERT INTO suppliers (name, country, email, lead_time_days) VALUES ('Douro Cork', 'Portugal', 'vendas@douro-cork.example', 25)
leave-campaign:
  blind:
    - DELETE FROM campaigns_products WHERE campaigns = 'Terrace Season' AND products = 'Fjord Vase'
  revised:
    - DELETE FROM campaigns_products WHERE campaigns_id IN (SELECT id FROM campaigns WHERE name = 'Terrace Season') AND products_id IN (SELECT id FROM products WHERE name = 'Fjord Vase')
archive-range:
  blind:
    - UPDATE products SET status = 'archived' WHERE supplier = 'Jura Atelier'
order-tracking:
  blind:
    - SELECT tracking_code FROM orders WHERE number = 'SO-24417'
order-contents:
  blind:
    - SELECT product FROM order_lines WHERE order_id IN (SELECT id FROM orders WHERE number = 'SO-24389')
latest-order:
  blind:
    - SELECT number, total FROM orders WHERE customer = 'Lantern Architects' ORDER BY placed_on DESC LIMIT 1
best-customer:
  blind:
    - SELECT customer, ROUND(SUM(total), 2) FROM orders WHERE status NOT IN ('cancelled', 'canceled') GROUP BY customer_id ORDER BY 2 DESC LIMIT 1
units-delivered:
  blind:
    - SELECT SUM(l.quantity) FROM order_lines l JOIN orders o ON o.id = l.order_id JOIN products p ON p.id = l.product_id WHERE o.status = 'delivered' AND p.category = 'Lighting'
orders-by-country:
  blind:
    - SELECT COUNT(*) FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.country IN ('Belgium', 'BE') AND o.placed_on >= '2025-01-01' AND o.placed_on < '2025-04-01'
ship-order:
  blind:
    - UPDATE orders SET status = 'shipped', tracking_code = 'TRK55120987' WHERE number = 'SO-24633'
hand-over-accounts:
  blind:
    - UPDATE customers SET account_manager = (SELECT id FROM users WHERE email = 'sales-west@example.com') WHERE account_manager = (SELECT id FROM users WHERE email = 'sales-cover@example.com')
no-orders:
  blind:
    - SELECT number FROM orders WHERE customer = 'Willow Hotel'
article-comment:
  blind:
    - SELECT comment FROM comments WHERE collection = 'articles' AND item IN (SELECT CAST(id AS TEXT) FROM articles WHERE title = 'Five mistakes in a meeting room')
category-rating:
  blind:
    - SELECT ROUND(AVG(r.rating), 2) FROM reviews r JOIN products p ON p.id = r.product_id WHERE r.status = 'approved' AND p.category = 'Textiles'
tag-article:
  blind:
    - UPDATE articles SET tags = list_add(tags, 'remote-work') WHERE title = 'Cleaning and care in a home office'
delete-spam:
  blind:
    - DELETE FROM reviews WHERE reviewer = 'dealz4u'
  revised:
    - DELETE FROM reviews WHERE reviewer_id = 'dealz4u'
user-location:
  blind:
    - SELECT location FROM users WHERE email = 'stock-control@example.com'
inactive-flows:
  blind:
    - SELECT name FROM flows WHERE status = 'inactive'
role-members:
  blind:
    - SELECT email FROM users WHERE role = 'Warehouse'
change-role:
  blind:
    - UPDATE users SET role = 'Editor' WHERE email = 'summer-intern@example.com'
empty-folder:
  blind:
    - SELECT filename_download FROM files WHERE folder = 'Press kit'
