document: stripe/spec3.yaml
tables:
  cardholders:
    columns: [id, name, email, phone_number, status, type, billing.address.city, preferred_locales]
    rows:
      - [~ich1, Mara Lindqvist, mara@example.com, "+12025550141", active, individual, Malmö, [en]]
      - [~ich2, Jonas Okafor, jonas@example.com, "+12025550142", active, individual, Dublin, [en, de]]
      - [~ich3, Priya Okafor, priya@example.com, null, inactive, individual, Dublin, [en]]
      - [~ich4, Fleet Desk, fleet@example.com, "+12025550144", active, company, Lyon, [fr]]
      - [~ich5, Teo Barranco, teo@example.com, null, active, individual, Lyon, [es, fr]]
      - [~ich6, Events Crew, events@example.com, "+12025550146", blocked, company, Dublin, [en]]
  issuing_cards:
    columns: [id, last4, cardholder.id, cardholder.name, status, type, exp_year, currency, cancellation_reason, shipping.carrier]
    rows:
      - [~ic1, "4417", ~ich1, Mara Lindqvist, active, physical, 2028, eur, null, dhl]
      - [~ic2, "9052", ~ich1, Mara Lindqvist, active, virtual, 2027, usd, null, null]
      - [~ic3, "3168", ~ich2, Jonas Okafor, active, physical, 2029, eur, null, fedex]
      - [~ic4, "7730", ~ich3, Priya Okafor, canceled, physical, 2027, eur, lost, dhl]
      - [~ic5, "6281", ~ich4, Fleet Desk, active, physical, 2028, eur, null, dhl]
      - [~ic6, "5594", ~ich4, Fleet Desk, inactive, virtual, 2030, eur, null, null]
      - [~ic7, "2846", ~ich4, Fleet Desk, active, virtual, 2029, gbp, null, null]
      - [~ic8, "8123", ~ich5, Teo Barranco, inactive, physical, 2030, eur, null, fedex]
  authorizations:
    columns: [id, cardholder, amount, approved, status, authorization_method, merchant_data.name, merchant_data.city]
    rows:
      - [~iauth1, ~ich1, 18400, true, closed, chip, Hotel Belvoir, Ghent]
      - [~iauth2, ~ich2, 6200, false, pending, online, Pixel Depot, Cork]
      - [~iauth3, ~ich4, 9100, true, closed, contactless, Ringway Fuel, Lyon]
      - [~iauth4, ~ich5, 74000, false, pending, keyed_in, Lucky Gems, Nice]
      - [~iauth5, ~ich2, 2300, false, closed, online, Snack Crate, Cork]
      - [~iauth6, ~ich1, 4100, true, reversed, contactless, Canal Taxi, Ghent]
  transactions:
    columns: [id, cardholder, card, amount, type, wallet, merchant_data.name, merchant_data.country]
    rows:
      - [~ipi1, ~ich1, ~ic1, 18400, capture, null, Hotel Belvoir, BE]
      - [~ipi2, ~ich4, ~ic5, 9100, capture, google_pay, Ringway Fuel, FR]
      - [~ipi3, ~ich4, ~ic5, 8700, capture, null, Ringway Fuel, FR]
      - [~ipi4, ~ich2, ~ic3, 3900, refund, null, Paper Barn, IE]
      - [~ipi5, ~ich1, ~ic2, 2600, capture, apple_pay, Noodle Loft, SE]
      - [~ipi6, ~ich4, ~ic7, 33000, capture, null, Tyre Yard, GB]
  issuing_disputes:
    columns: [id, transaction, amount, status, currency, evidence.reason]
    rows:
      - [~idp1, ~ipi3, 8700, unsubmitted, eur, duplicate]
      - [~idp2, ~ipi6, 33000, won, gbp, not_received]
      - [~idp3, ~ipi5, 2600, lost, usd, fraudulent]
      - [~idp4, ~ipi1, 4000, unsubmitted, eur, other]
lessons:
  - {kind: look-up, task: "Where do the one-time text codes go for the cardholder Mara Lindqvist? I mean which mobile.", sql: "SELECT phone_number FROM cardholders WHERE name = 'Mara Lindqvist'"}
  - {kind: look-up, task: "what year does the card ending 3168 run out", sql: "SELECT exp_year FROM issuing_cards WHERE last4 = '3168'"}
  - {kind: look-up, task: "Perché è stata annullata la carta 7730?", sql: "SELECT cancellation_reason FROM issuing_cards WHERE last4 = '7730'"}
  - {kind: resolve, task: "Somebody handed in a company card at reception, last digits 6281. Whose is it?", sql: "SELECT cardholder FROM issuing_cards WHERE last4 = '6281'"}
  - {kind: resolve, task: "Is the cardholder teo baranco active?", sql: "SELECT status FROM cardholders WHERE name = 'teo baranco'"}
  - {kind: count, task: "How many plastic cards are active right now? Virtual ones don't interest me.", sql: "SELECT COUNT(*) FROM issuing_cards WHERE type = 'physical' AND status = 'active'"}
  - {kind: list, task: "At which merchants do we have authorizations still pending?", sql: "SELECT merchant_data.name FROM authorizations WHERE status = 'pending'"}
  - {kind: follow-up, follows: true, task: "just where the amount is above 10000", sql: "SELECT merchant_data.name FROM authorizations WHERE status = 'pending' AND amount > 10000"}
  - {kind: count, task: "Wie viele Karten laufen vor 2029 ab?", sql: "SELECT COUNT(*) FROM issuing_cards WHERE exp_year < 2029"}
  - {kind: list, task: "Name the cardholders that are companies rather than people, audit wants the list.", sql: "SELECT name FROM cardholders WHERE type = 'company'"}
  - {kind: join, task: "Give me the last four digits of every card Fleet Desk holds.", sql: "SELECT last4 FROM issuing_cards WHERE cardholder = 'Fleet Desk'"}
  - {kind: join, task: "Which cardholder has the most cards?", sql: "SELECT cardholder, COUNT(*) FROM issuing_cards GROUP BY cardholder ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which cardholder has the most cards?", sql: CANNOT, choice: cardholders}
  - {kind: join, task: "Month end again. How many transactions went through on card 6281?", sql: "SELECT COUNT(*) FROM transactions WHERE card = '6281'"}
  - {kind: aggregate, task: "total amount of the issuing disputes we haven't submitted yet?", sql: "SELECT SUM(amount) FROM issuing_disputes WHERE status = 'unsubmitted'"}
  - {kind: extreme, task: "Chez quel commerçant a eu lieu la plus grosse autorisation, et pour quel montant ?", sql: "SELECT merchant_data.name, amount FROM authorizations ORDER BY amount DESC LIMIT 1"}
  - {kind: nested, task: "Card 8123 hasn't turned up. Which carrier was it sent with?", sql: "SELECT shipping.carrier FROM issuing_cards WHERE last4 = '8123'"}
  - {kind: update, task: "Freeze card 4417 for now, she thinks it's in her other coat. Just inactive, not cancelled.", sql: "UPDATE issuing_cards SET status = 'inactive' WHERE last4 = '4417'"}
  - {kind: update, task: "Card 3168 was stolen. Cancel it and record that as the reason.", sql: "UPDATE issuing_cards SET status = 'canceled', cancellation_reason = 'stolen' WHERE last4 = '3168'"}
  - {kind: update, task: "Priya Okafor is back from leave, could you reactivate her as a cardholder?", sql: "UPDATE cardholders SET status = 'active' WHERE name = 'Priya Okafor'"}
  - {kind: tempting, task: "Priya Okafor is back from leave, could you reactivate her as a cardholder?", sql: CANNOT, choice: UPDATE issuing_cards}
  - {kind: update, task: "El nuevo correo del titular Fleet Desk es motorpool@example.com.", sql: "UPDATE cardholders SET email = 'motorpool@example.com' WHERE name = 'Fleet Desk'"}
  - {kind: bulk, task: "Possible data leak at a supplier. Deactivate all of Fleet Desk's virtual cards.", sql: "UPDATE issuing_cards SET status = 'inactive' WHERE cardholder = 'Fleet Desk' AND type = 'virtual'"}
  - {kind: bulk, task: "The Dublin office is closing, so set all cardholders billed there to inactive", sql: "UPDATE cardholders SET status = 'inactive' WHERE billing.city = 'Dublin'"}
  - {kind: insert, task: "Issue Teo Barranco a virtual card in eur, he travels on Thursday.", sql: "INSERT INTO issuing_cards (currency, type, cardholder) VALUES ('eur', 'virtual', 'Teo Barranco')"}
  - {kind: list edit, task: "add de to the preferred languages of cardholder Teo Barranco", sql: "UPDATE cardholders SET preferred_locales = list_add(preferred_locales, 'de') WHERE name = 'Teo Barranco'"}
  - {kind: action, task: "That authorization at Lucky Gems looks dodgy. Decline it.", sql: "CALL decline() ON authorizations WHERE merchant_data.name = 'Lucky Gems'"}
  - {kind: action, task: "Evidence is all in, go ahead and submit the unsubmitted issuing disputes.", sql: "CALL submit() ON issuing_disputes WHERE status = 'unsubmitted'"}
  - {kind: none, task: "Which of Jonas Okafor's cards are virtual?", sql: "SELECT last4 FROM issuing_cards WHERE cardholder = 'Jonas Okafor' AND type = 'virtual'", ends: none}
  - {kind: missing, task: "need the email of cardholder Henrik Szabo", sql: "SELECT email FROM cardholders WHERE name = 'Henrik Szabo'", ends: missing}
  - {kind: impossible, task: "Who is the line manager of the cardholder Jonas Okafor?", sql: CANNOT, choice: cardholders}
  - {kind: impossible, task: "Activate card 5594 and cancel card 9052.", sql: CANNOT, choice: UPDATE issuing_cards}
