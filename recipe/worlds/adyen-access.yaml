document: adyen/ManagementService-v3.yaml
tables:
  merchants:
    columns: [id, name, merchantCity, primarySettlementCurrency, status]
    rows:
      - [~ma1, Tidewater Ferries, Kiel, EUR, Active]
      - [~ma2, Lumo Cinemas, Turku, EUR, Active]
      - [~ma3, Alpenpass, Chur, CHF, Inactive]
  users:
    columns: [_under, id, username, email, name.firstName, name.lastName, active, roles, accountGroups, timeZoneCode]
    rows:
      - [~ma1, ~u1, fjansen, frauke@example.com, Frauke, Jansen, true, [Admin, Refunds], [Baltic], Europe/Berlin]
      - [~ma1, ~u2, dokafor, dele@example.com, Dele, Okafor, true, [Reports], [Baltic, Freight], Europe/London]
      - [~ma1, ~u3, mrossetti, mara@example.com, Mara, Rossetti, false, [Refunds], [], Europe/Rome]
      - [~ma1, ~u4, temp.kai, kai@example.com, Kai, Behrens, true, [Reports], [Freight], Europe/Berlin]
      - [~ma1, ~u5, temp.lou, lou@example.com, Lou, Marchand, true, [Disputes], [], Europe/Paris]
      - [~ma2, ~u6, avirtanen, aino@example.com, Aino, Virtanen, true, [Admin, Reports], [Nordics], Europe/Helsinki]
      - [~ma2, ~u7, pkoski, pekka@example.com, Pekka, Koski, false, [Disputes], [Nordics], Europe/Helsinki]
  webhooks:
    columns: [_under, id, description, url, type, active, hasError, communicationFormat, encryptionProtocol, acceptsExpiredCertificate, acceptsSelfSignedCertificate]
    rows:
      - [~ma1, ~w1, Booking sync, "https://example.com/bookings", standard, true, false, json, TLSv1.3, false, false]
      - [~ma1, ~w2, Booking sync legacy, "https://example.com/v1/bookings", standard, true, true, soap, TLSv1.2, true, true]
      - [~ma1, ~w3, Ledger feed, "https://example.com/ledger", report-notification, false, false, json, TLSv1.2, false, true]
      - [~ma2, ~w4, Seat release, "https://example.com/seats", standard, true, true, json, TLSv1.3, false, false]
      - [~ma2, ~w5, Loyalty points, "https://example.com/points", standard, true, false, http, TLSv1.2, true, false]
      - [~ma2, ~w6, Snack bar totals, "https://example.com/snacks", report-notification, false, false, soap, TLSv1.2, false, false]
  api_credentials:
    columns: [_under, id, username, description, active, roles, allowedIpAddresses, clientKey]
    rows:
      - [~ma1, ~c1, ws_kiosk, Ticket machines on the pier, true, [Checkout, Tokenise], [192.0.2.10], none]
      - [~ma1, ~c2, ws_agency, Travel agency portal, true, [Checkout], [192.0.2.44, 192.0.2.45], none]
      - [~ma2, ~c3, ws_mobile, Phone app, true, [Checkout, Payouts], [], none]
      - [~ma2, ~c4, ws_bi, Nightly dashboard import, false, [Downloads], [198.51.100.7], none]
  payout_settings:
    columns: [_under, id, transferInstrumentId, enabled, allowed, priority, verificationStatus]
    rows:
      - [~ma1, ~ps1, TI-main, true, true, first, valid]
      - [~ma1, ~ps2, TI-reserve, false, true, normal, valid]
      - [~ma2, ~ps3, TI-nordic, true, true, urgent, valid]
      - [~ma2, ~ps4, TI-new, false, false, normal, pending]
      - [~ma2, ~ps5, TI-typo, false, false, normal, rejected]
lessons:
  - {kind: look-up, task: "Where does the Ledger feed webhook of Tidewater Ferries send its messages?", sql: "SELECT url FROM webhooks WHERE merchant = 'Tidewater Ferries' AND description = 'Ledger feed'"}
  - {kind: look-up, task: "Access review time again. What is the user dokafor permitted to do at Tidewater Ferries?", sql: "SELECT roles FROM users WHERE merchant = 'Tidewater Ferries' AND username = 'dokafor'"}
  - {kind: look-up, task: "Dove ha sede il merchant Alpenpass?", sql: "SELECT merchantCity FROM merchants WHERE name = 'Alpenpass'"}
  - {kind: resolve, task: "Firewall logs show 192.0.2.44. Which API credential of Tidewater Ferries allows that IP?", sql: "SELECT username FROM api_credentials WHERE merchant = 'Tidewater Ferries' AND allowedIpAddresses = '192.0.2.44'"}
  - {kind: resolve, task: "what's the login name of the Lumo Cinemas user with pekka@example.com", sql: "SELECT username FROM users WHERE merchant = 'Lumo Cinemas' AND email = 'pekka@example.com'"}
  - {kind: count, task: "How many Lumo Cinemas webhooks put up with expired certificates? The pentest report is due.", sql: "SELECT COUNT(*) FROM webhooks WHERE merchant = 'Lumo Cinemas' AND acceptsExpiredCertificate = true"}
  - {kind: list, task: "Show the webhooks at Tidewater Ferries that are switched on.", sql: "SELECT description FROM webhooks WHERE merchant = 'Tidewater Ferries' AND active = true"}
  - {kind: follow-up, follows: true, task: "just the ones that are throwing errors", sql: "SELECT description FROM webhooks WHERE merchant = 'Tidewater Ferries' AND active = true AND hasError = true"}
  - {kind: count, task: "Ilu aktywnych użytkowników Tidewater Ferries ma rolę Reports?", sql: "SELECT COUNT(*) FROM users WHERE merchant = 'Tidewater Ferries' AND active = true AND roles = 'Reports'"}
  - {kind: list, task: "Which transfer instruments in the payout settings of Lumo Cinemas have a verification status other than valid?", sql: "SELECT transferInstrumentId FROM payout_settings WHERE merchant = 'Lumo Cinemas' AND verificationStatus != 'valid'"}
  - {kind: join, task: "How many API credentials has Lumo Cinemas got?", sql: "SELECT COUNT(*) FROM api_credentials WHERE merchant = 'Lumo Cinemas'"}
  - {kind: join, task: "I'm sending a memo. Emails of the Tidewater Ferries users in the account group Freight, please.", sql: "SELECT email FROM users WHERE merchant = 'Tidewater Ferries' AND accountGroups = 'Freight'"}
  - {kind: aggregate, task: "Which time zone do most Tidewater Ferries users have?", sql: "SELECT timeZoneCode, COUNT(*) FROM users WHERE merchant = 'Tidewater Ferries' GROUP BY timeZoneCode ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: aggregate, task: "merchants per settlement currency", sql: "SELECT primarySettlementCurrency, COUNT(*) FROM merchants GROUP BY primarySettlementCurrency"}
  - {kind: nested, task: "Wie heißt der Benutzer temp.lou bei Tidewater Ferries mit Nachnamen?", sql: "SELECT name.lastName FROM users WHERE merchant = 'Tidewater Ferries' AND username = 'temp.lou'"}
  - {kind: update, task: "Our server is down for maintenance, pause the Seat release webhook at Lumo Cinemas.", sql: "UPDATE webhooks SET active = false WHERE merchant = 'Lumo Cinemas' AND description = 'Seat release'"}
  - {kind: update, task: "The Tidewater Ferries webhook Ledger feed must no longer trust self-signed certs.", sql: "UPDATE webhooks SET acceptsSelfSignedCertificate = false WHERE merchant = 'Tidewater Ferries' AND description = 'Ledger feed'"}
  - {kind: update, task: "mrossetti is back from parental leave, can you reactivate her user at Tidewater Ferries?", sql: "UPDATE users SET active = true WHERE merchant = 'Tidewater Ferries' AND username = 'mrossetti'"}
  - {kind: update, task: "Active les payouts vers TI-reserve pour Tidewater Ferries, merci.", sql: "UPDATE payout_settings SET enabled = true WHERE merchant = 'Tidewater Ferries' AND transferInstrumentId = 'TI-reserve'"}
  - {kind: bulk, task: "Season's over. Disable all Tidewater Ferries users whose username starts with temp.", sql: "UPDATE users SET active = false WHERE merchant = 'Tidewater Ferries' AND username LIKE 'temp%'"}
  - {kind: bulk, task: "Move the Lumo Cinemas webhooks on TLSv1.2 up to TLSv1.3, but not Snack bar totals, that box is ancient.", sql: "UPDATE webhooks SET encryptionProtocol = 'TLSv1.3' WHERE merchant = 'Lumo Cinemas' AND encryptionProtocol = 'TLSv1.2' AND description != 'Snack bar totals'"}
  - {kind: insert, task: "Create an API credential for Lumo Cinemas, description \"Gift card shop\".", sql: "INSERT INTO api_credentials (merchant, description) VALUES ('Lumo Cinemas', 'Gift card shop')"}
  - {kind: insert, task: "Tidewater Ferries opened another bank account: add a payout setting for the transfer instrument TI-harbour.", sql: "INSERT INTO payout_settings (merchant, transferInstrumentId) VALUES ('Tidewater Ferries', 'TI-harbour')"}
  - {kind: list edit, task: "dokafor at Tidewater Ferries needs the Refunds role too, on top of what he has.", sql: "UPDATE users SET roles = list_add(roles, 'Refunds') WHERE merchant = 'Tidewater Ferries' AND username = 'dokafor'"}
  - {kind: list edit, task: "Quita el rol Payouts a la credencial API ws_mobile de Lumo Cinemas.", sql: "UPDATE api_credentials SET roles = list_remove(roles, 'Payouts') WHERE merchant = 'Lumo Cinemas' AND username = 'ws_mobile'"}
  - {kind: delete, task: "migration done, get rid of the webhook Booking sync legacy on Tidewater Ferries", sql: "DELETE FROM webhooks WHERE merchant = 'Tidewater Ferries' AND description = 'Booking sync legacy'"}
  - {kind: none, task: "Which Lumo Cinemas webhooks use soap and are active?", sql: "SELECT description FROM webhooks WHERE merchant = 'Lumo Cinemas' AND communicationFormat = 'soap' AND active = true", ends: none}
  - {kind: missing, task: "Email address of the user bquist at Lumo Cinemas?", sql: "SELECT email FROM users WHERE merchant = 'Lumo Cinemas' AND username = 'bquist'", ends: missing}
  - {kind: impossible, task: "When did the user fjansen of Tidewater Ferries last sign in?", sql: CANNOT, choice: users}
  - {kind: impossible, task: "Make the Lumo Cinemas webhook Loyalty points retry at most 5 times.", sql: CANNOT, choice: UPDATE webhooks}
  - {kind: tempting, task: "Our server is down for maintenance, pause the Seat release webhook at Lumo Cinemas.", sql: CANNOT, choice: DELETE FROM webhooks}
  - {kind: tempting, task: "Where does the Ledger feed webhook of Tidewater Ferries send its messages?", sql: CANNOT, choice: merchants}
