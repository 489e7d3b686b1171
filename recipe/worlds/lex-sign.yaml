document: powerplatform/Lex_Power_Sign.swagger.json
tables:
  layouts:
    columns: [id, name, isDisabled]
    rows: [[~l1, Procurement, false], [~l2, Staffing, false], [~l3, Property, false], [~l4, Procurement Old, true]]
  signature_profiles:
    columns: [id, name, signatureType, isDefault, isDisabled, forceScrollDocument, pdfSignatureImageTextSize]
    rows:
      - [~s1, Everyday PDF, pades, true, false, false, 10]
      - [~s2, Notarial, pades, false, false, true, 12]
      - [~s3, Tax XML, xades, false, false, false, 9]
      - [~s4, Archive Seal, cades, false, true, false, 8]
  consent_pages:
    columns: [id, name, stepType, verifyEmail, verifyPhoneNumber, hideDownloads, isDisabled]
    rows:
      - [~c1, Quick Approval, approval, true, false, false, false]
      - [~c2, Strong Identity, signature, true, true, true, false]
      - [~c3, Kiosk, signature, false, true, true, true]
  contacts:
    columns: [id, name, firstName, lastName, email, phoneNumber, country]
    rows:
      - [~k1, Odile Ferrand, Odile, Ferrand, oferrand@example.com, 555-0121, FR]
      - [~k2, Matteo Riva, Matteo, Riva, mriva@example.com, null, IT]
      - [~k3, Joost Baan, Joost, Baan, jbaan@example.com, 555-0123, NL]
      - [~k4, Luc Perrot, Luc, Perrot, lperrot@example.com, null, FR]
      - [~k5, Anais Perrot, Anais, Perrot, aperrot@example.com, 555-0125, BE]
      - [~k6, Demo Signer, Demo, Signer, demo1@example.com, null, FR]
  workflows:
    columns: [id, name, description, workflowStatus, progress, layoutId, email, currentRecipientEmails, notifiedEvents]
    rows:
      - [~w1, Lyon Lease, Second floor with parking, started, 50, ~l3, nadia@example.com, [oferrand@example.com], [workflowFinished]]
      - [~w2, Lyon Lease Annex, Storage cellar, stopped, 0, ~l3, nadia@example.com, [], []]
      - [~w3, Steel Supply Deal, Three-year price lock, started, 75, ~l1, remi@example.com, [mriva@example.com], [workflowFinished, recipientRefused]]
      - [~w4, Intern Agreement, null, finished, 100, ~l2, remi@example.com, [], [workflowFinished]]
      - [~w5, Catering Renewal, Canteen and vending, started, 20, ~l1, nadia@example.com, [oferrand@example.com, jbaan@example.com], [recipientRefused]]
      - [~w6, Printer Contract, null, finished, 100, ~l4, nadia@example.com, [], []]
      - [~w7, Courier Terms, Same-day parcels, stopped, 30, ~l1, yann@example.com, [], [workflowFinished]]
  documents:
    columns: [id, workflowId, workflowName, signatureProfileId]
    rows:
      - [~d1, ~w1, Lyon Lease, ~s2]
      - [~d2, ~w1, Lyon Lease, ~s2]
      - [~d3, ~w3, Steel Supply Deal, ~s1]
      - [~d4, ~w6, Printer Contract, ~s4]
      - [~d5, ~w5, Catering Renewal, ~s1]
lessons:
  - {kind: look-up, task: "How far along is Steel Supply Deal? Purchasing keeps asking.", sql: "SELECT progress FROM workflows WHERE name = 'Steel Supply Deal'"}
  - {kind: look-up, task: "whose signature is Catering Renewal waiting on right now", sql: "SELECT currentRecipientEmails FROM workflows WHERE name = 'Catering Renewal'"}
  - {kind: look-up, task: "Does the Notarial profile make people read to the bottom before they sign?", sql: "SELECT forceScrollDocument FROM signature_profiles WHERE name = 'Notarial'"}
  - {kind: resolve, task: "Où en est le workflow dont la description parle de parking ? Juste le statut.", sql: "SELECT workflowStatus FROM workflows WHERE description LIKE '%parking%'"}
  - {kind: resolve, task: "What country is the contact jbaan@example.com in?", sql: "SELECT country FROM contacts WHERE email = 'jbaan@example.com'"}
  - {kind: list, task: "We're moving to SMS codes next month. Which contacts can't get one because there's no phone number? Emails please.", sql: "SELECT email FROM contacts WHERE phoneNumber IS NULL"}
  - {kind: count, task: "number of started workflows that are under 60 percent", sql: "SELECT COUNT(*) FROM workflows WHERE workflowStatus = 'started' AND progress < 60"}
  - {kind: list, task: "Give me the consent pages that check the signer's phone and aren't switched off", sql: "SELECT name FROM consent_pages WHERE verifyPhoneNumber = true AND isDisabled = false"}
  - {kind: list, task: "Which workflows have oferrand@example.com as a current recipient?", sql: "SELECT name FROM workflows WHERE currentRecipientEmails = 'oferrand@example.com'"}
  - {kind: follow-up, follows: true, task: "she's off sick, set them to stopped", sql: "UPDATE workflows SET workflowStatus = 'stopped' WHERE currentRecipientEmails = 'oferrand@example.com'"}
  - {kind: join, task: "Lyon Lease には書類が何件ありますか？", sql: "SELECT COUNT(*) FROM documents WHERE workflow = 'Lyon Lease'"}
  - {kind: join, task: "Which layout do workflows use the most?", sql: "SELECT layout, COUNT(*) FROM workflows GROUP BY layout ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: tempting, task: "Which layout do workflows use the most?", sql: CANNOT, choice: layouts}
  - {kind: join, task: "Cleaning up. Are any workflows on a layout that is disabled? Name them.", sql: "SELECT name FROM workflows WHERE layout.isDisabled = true"}
  - {kind: extreme, task: "signature profile with the tiniest text size?", sql: "SELECT name FROM signature_profiles ORDER BY pdfSignatureImageTextSize LIMIT 1"}
  - {kind: aggregate, task: "Break our contacts down by country, with counts.", sql: "SELECT country, COUNT(*) FROM contacts GROUP BY country"}
  - {kind: update, task: "Make Notarial the default signature profile, legal signed off on it", sql: "UPDATE signature_profiles SET isDefault = true WHERE name = 'Notarial'"}
  - {kind: update, task: "Das Profil Archive Seal brauchen wir doch wieder, bitte einschalten.", sql: "UPDATE signature_profiles SET isDisabled = false WHERE name = 'Archive Seal'"}
  - {kind: update, task: "Could you halt Steel Supply Deal? Prices are being renegotiated, we'll resume later.", sql: "UPDATE workflows SET workflowStatus = 'stopped' WHERE name = 'Steel Supply Deal'"}
  - {kind: tempting, task: "Could you halt Steel Supply Deal? Prices are being renegotiated, we'll resume later.", sql: CANNOT, choice: DELETE FROM workflows}
  - {kind: update, task: "the Staffing layout should read People Ops", sql: "UPDATE layouts SET name = 'People Ops' WHERE name = 'Staffing'"}
  - {kind: bulk, task: "All documents signed with Archive Seal need to use Everyday PDF instead.", sql: "UPDATE documents SET signature_profile = 'Everyday PDF' WHERE signature_profile = 'Archive Seal'"}
  - {kind: bulk, task: "Delete the stopped workflows, all but Courier Terms", sql: "DELETE FROM workflows WHERE workflowStatus = 'stopped' AND name != 'Courier Terms'"}
  - {kind: list edit, task: "On Lyon Lease, also notify on recipientRefused. Leave the other events on.", sql: "UPDATE workflows SET notifiedEvents = list_add(notifiedEvents, 'recipientRefused') WHERE name = 'Lyon Lease'"}
  - {kind: list edit, task: "too many mails from Steel Supply Deal, drop workflowFinished from its notified events", sql: "UPDATE workflows SET notifiedEvents = list_remove(notifiedEvents, 'workflowFinished') WHERE name = 'Steel Supply Deal'"}
  - {kind: action, task: "Send jbaan@example.com an invite for Catering Renewal", sql: "CALL invite(recipientEmail = 'jbaan@example.com') ON workflows WHERE name = 'Catering Renewal'"}
  - {kind: delete, task: "Elimina il contatto demo1@example.com, era solo una prova.", sql: "DELETE FROM contacts WHERE email = 'demo1@example.com'"}
  - {kind: none, task: "What finished workflows are there on the Property layout?", sql: "SELECT name FROM workflows WHERE workflowStatus = 'finished' AND layout = 'Property'", ends: none}
  - {kind: missing, task: "Status of the workflow Marseille Warranty?", sql: "SELECT workflowStatus FROM workflows WHERE name = 'Marseille Warranty'", ends: missing}
  - {kind: impossible, task: "Turn on email verification for the Kiosk consent page.", sql: CANNOT, choice: consent_pages}
  - {kind: impossible, task: "Rename the workflow Lyon Lease to Lyon HQ and Courier Terms to Parcel Terms", sql: CANNOT, choice: UPDATE workflows}
