document: stripe/spec3.yaml
tables:
  customers:
    columns: [id, name, email, phone, address.city, delinquent, tax_exempt, description, preferred_locales]
    rows:
      - [~cus1, Alder Bakery, pay@alder.example.com, "+1 202 555 0111", Denver, false, none, Met at the flour fair, [en]]
      - [~cus2, Alder Bakery East, east@alder.example.com, null, Boston, true, none, Franchise branch, [en]]
      - [~cus3, Nordlicht Yoga, kasse@nordlicht.example.com, "+1 202 555 0123", Kiel, false, reverse, Three studios, [de, en]]
      - [~cus4, Pinewood School, bursar@pinewood.example.com, "+1 202 555 0134", Denver, false, exempt, Pays once per term, [en]]
      - [~cus5, Quill Press, ap@quill.example.com, null, Boston, true, none, Prints poetry chapbooks, [en, fr]]
      - [~cus6, Tamarind Cafe, owner@tamarind.example.com, "+1 202 555 0156", Denver, true, none, null, [es]]
      - [~cus7, Demo Shop, null, null, Austin, false, none, Made for a webinar, []]
  invoices:
    columns: [id, number, customer, status, total, amount_remaining, attempt_count, auto_advance, collection_method, description]
    rows:
      - [~in1, AB-1001, ~cus1, paid, 12000, 0, 1, false, charge_automatically, January seats]
      - [~in2, AB-1002, ~cus1, open, 14500, 14500, 0, true, send_invoice, February seats]
      - [~in3, QP-2001, ~cus5, open, 48000, 48000, 4, true, charge_automatically, Catalogue import]
      - [~in4, QP-2002, ~cus5, open, 9000, 4000, 3, true, charge_automatically, Extra storage]
      - [~in5, QP-2003, ~cus5, draft, 9100, 9100, 0, true, send_invoice, Spring seats]
      - [~in6, NY-3001, ~cus3, paid, 31000, 0, 2, false, charge_automatically, Booking widget]
      - [~in7, PS-4001, ~cus4, draft, 76000, 76000, 0, true, send_invoice, Staff training day]
      - [~in8, TC-5001, ~cus6, uncollectible, 6500, 6500, 5, false, charge_automatically, null]
  subscriptions:
    columns: [id, customer, status, cancel_at_period_end, collection_method, days_until_due, description]
    rows:
      - [~sub1, ~cus1, active, false, send_invoice, 14, Counter plan]
      - [~sub2, ~cus3, active, true, charge_automatically, null, Studio plan]
      - [~sub3, ~cus4, active, false, send_invoice, 30, Campus plan]
      - [~sub4, ~cus5, past_due, false, charge_automatically, null, Publisher plan]
      - [~sub5, ~cus6, trialing, false, charge_automatically, null, Kiosk plan]
  invoiceitems:
    columns: [id, description, customer, amount, currency, quantity, discountable, proration]
    rows:
      - [~ii1, Onboarding call, ~cus1, 5000, usd, 1, true, false]
      - [~ii2, Spare receipt rolls, ~cus6, 1800, usd, 6, true, false]
      - [~ii3, Mid-month upgrade, ~cus3, 2250, eur, 1, false, true]
      - [~ii4, Rush fee, ~cus5, 7500, usd, 1, true, false]
      - [~ii5, Font licence, ~cus5, 3000, usd, 2, true, false]
  credit_notes:
    columns: [id, number, customer, invoice, amount, reason, status, memo]
    rows:
      - [~cn1, CN-71, ~cus1, ~in1, 2000, duplicate, issued, Seat billed twice]
      - [~cn2, CN-72, ~cus5, ~in4, 5000, order_change, issued, null]
      - [~cn3, CN-73, ~cus3, ~in6, 1500, product_unsatisfactory, void, Widget outage]
lessons:
  - {kind: look-up, task: "What number do I ring for the customer Pinewood School? Their bursar left a voicemail.", sql: "SELECT phone FROM customers WHERE name = 'Pinewood School'"}
  - {kind: look-up, task: "how much is still owed on QP-2002", sql: "SELECT amount_remaining FROM invoices WHERE number = 'QP-2002'"}
  - {kind: look-up, task: "Warum haben wir die Gutschrift CN-72 ausgestellt?", sql: "SELECT reason FROM credit_notes WHERE number = 'CN-72'"}
  - {kind: resolve, task: "Got a mail from ap@quill.example.com with no signature. Which customer is that?", sql: "SELECT name FROM customers WHERE email = 'ap@quill.example.com'"}
  - {kind: resolve, task: "Remind me, who's the customer we met at the flour fair?", sql: "SELECT name FROM customers WHERE description LIKE '%flour fair%'"}
  - {kind: count, task: "How many Denver customers are behind on their payments? Just a figure for the standup.", sql: "SELECT COUNT(*) FROM customers WHERE address.city = 'Denver' AND delinquent = true"}
  - {kind: list, task: "Give me the open invoices that we've tried to charge at least 3 times.", sql: "SELECT number FROM invoices WHERE status = 'open' AND attempt_count >= 3"}
  - {kind: count, task: "Combien d'abonnements sont encore en période d'essai ?", sql: "SELECT COUNT(*) FROM subscriptions WHERE status = 'trialing'"}
  - {kind: list, task: "Doing a call round tomorrow. Which customers have we got no phone for?", sql: "SELECT name FROM customers WHERE phone IS NULL"}
  - {kind: join, task: "list the invoices of Quill Press pls", sql: "SELECT number FROM invoices WHERE customer = 'Quill Press'"}
  - {kind: follow-up, follows: true, task: "without the drafts", sql: "SELECT number FROM invoices WHERE customer = 'Quill Press' AND status != 'draft'"}
  - {kind: join, task: "Which customer has the most invoices?", sql: "SELECT customer, COUNT(*) FROM invoices GROUP BY customer ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Whose subscription is set to cancel when the period ends? Sales wants to try a save.", sql: "SELECT customer FROM subscriptions WHERE cancel_at_period_end = true"}
  - {kind: tempting, task: "Whose subscription is set to cancel when the period ends? Sales wants to try a save.", sql: CANNOT, choice: customers}
  - {kind: aggregate, task: "Add up what's left to pay across all open invoices, the board pack is due at 4.", sql: "SELECT SUM(amount_remaining) FROM invoices WHERE status = 'open'"}
  - {kind: extreme, task: "top 3 invoices by total, with the totals", sql: "SELECT number, total FROM invoices ORDER BY total DESC LIMIT 3"}
  - {kind: nested, task: "¿En qué ciudad está el cliente Nordlicht Yoga?", sql: "SELECT address.city FROM customers WHERE name = 'Nordlicht Yoga'"}
  - {kind: update, task: "Tamarind Cafe sent their charity certificate, so they're tax exempt from now on.", sql: "UPDATE customers SET tax_exempt = 'exempt' WHERE name = 'Tamarind Cafe'"}
  - {kind: update, task: "Could you let Alder Bakery's subscription run out at the end of the current period? Not right away, they've paid.", sql: "UPDATE subscriptions SET cancel_at_period_end = true WHERE customer = 'Alder Bakery'"}
  - {kind: tempting, task: "Could you let Alder Bakery's subscription run out at the end of the current period? Not right away, they've paid.", sql: CANNOT, choice: DELETE FROM subscriptions}
  - {kind: update, task: "The Rush fee invoice item shouldn't be eligible for discounts. Fix that and leave the amount alone.", sql: "UPDATE invoiceitems SET discountable = false WHERE description = 'Rush fee'"}
  - {kind: update, task: "Put the memo \"Storage downgraded\" on credit note CN-72", sql: "UPDATE credit_notes SET memo = 'Storage downgraded' WHERE number = 'CN-72'"}
  - {kind: bulk, task: "Switch off auto advance on all draft invoices except the ones for Pinewood School.", sql: "UPDATE invoices SET auto_advance = false WHERE status = 'draft' AND customer != 'Pinewood School'"}
  - {kind: bulk, task: "We're waiving Quill Press's extras as a goodwill thing. Remove all their invoice items.", sql: "DELETE FROM invoiceitems WHERE customer = 'Quill Press'"}
  - {kind: insert, task: "Nuovo cliente: Forno Bellini, email conti@bellini.example.com. Grazie!", sql: "INSERT INTO customers (name, email) VALUES ('Forno Bellini', 'conti@bellini.example.com')"}
  - {kind: insert, task: "Add an invoice item \"Menu reprint\" for Tamarind Cafe, amount 4200, usd", sql: "INSERT INTO invoiceitems (customer, description, amount, currency) VALUES ('Tamarind Cafe', 'Menu reprint', 4200, 'usd')"}
  - {kind: action, task: "AB-1002 went out by mistake, void it please.", sql: "CALL void() ON invoices WHERE number = 'AB-1002'"}
  - {kind: action, task: "We'll never see the money for QP-2001. Mark it uncollectible.", sql: "CALL mark_uncollectible() ON invoices WHERE number = 'QP-2001'"}
  - {kind: delete, task: "webinar's over, get rid of the customer Demo Shop", sql: "DELETE FROM customers WHERE name = 'Demo Shop'"}
  - {kind: none, task: "Any open invoices for Nordlicht Yoga?", sql: "SELECT number FROM invoices WHERE status = 'open' AND customer = 'Nordlicht Yoga'", ends: none}
  - {kind: missing, task: "What email do we have for the customer Granite Cycles?", sql: "SELECT email FROM customers WHERE name = 'Granite Cycles'", ends: missing}
  - {kind: impossible, task: "Raise the amount of every invoice item by 5%.", sql: CANNOT, choice: UPDATE invoiceitems}
  - {kind: impossible, task: "How many employees does the customer Quill Press have?", sql: CANNOT, choice: customers}
