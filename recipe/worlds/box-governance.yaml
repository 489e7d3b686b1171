document: box/openapi.json
tables:
  retention_policies:
    columns: [id, policy_name, description, policy_type, retention_length, disposition_action, retention_type, status, can_owner_extend_retention, are_owners_notified, created_by.name, assignment_counts.folder, created_at]
    rows:
      - ["11", Tax Records, Receipts and returns for the revenue office, finite, "3650", permanently_delete, non_modifiable, active, false, true, Edda Voss, 14, "2021-02-01T09:00:00Z"]
      - ["12", Applicant CVs, Papers of rejected candidates, finite, "180", permanently_delete, modifiable, active, false, false, Luis Arriaga, 3, "2023-06-12T09:00:00Z"]
      - ["13", Board Minutes, null, indefinite, indefinite, remove_retention, non_modifiable, active, false, false, Edda Voss, 1, "2020-09-15T09:00:00Z"]
      - ["14", Campaign Drafts, Working files of the agency, finite, "90", remove_retention, modifiable, active, true, false, Nia Okoro, 8, "2025-01-20T09:00:00Z"]
      - ["15", Tax Records 2015, Superseded, finite, "2555", permanently_delete, modifiable, retired, false, true, Edda Voss, 0, "2015-03-02T09:00:00Z"]
      - ["16", Gate Footage, Camera clips from the loading dock, finite, "30", permanently_delete, modifiable, active, true, true, Luis Arriaga, 2, "2024-08-05T09:00:00Z"]
  legal_hold_policies:
    columns: [id, policy_name, description, status, created_by.name, assignment_counts.user, assignment_counts.file, filter_started_at, filter_ended_at, release_notes]
    rows:
      - ["21", Harbour Lease Dispute, Quarrel with the landlord over water damage, active, Edda Voss, 4, 210, "2023-01-01T00:00:00Z", "2024-06-30T00:00:00Z", null]
      - ["22", Valve Recall, Faulty batch from the foundry, active, Nia Okoro, 11, 1340, "2024-03-01T00:00:00Z", null, null]
      - ["23", Trademark Claim, Logo said to resemble a rival's, released, Edda Voss, 2, 45, "2021-05-01T00:00:00Z", "2022-05-01T00:00:00Z", Settled out of court]
      - ["24", Customs Inquiry, Tariff codes on imports, applying, Luis Arriaga, 6, 0, "2025-02-01T00:00:00Z", null, null]
      - ["25", Drill Hold, Practice run, active, Edda Voss, 0, 3, "2025-04-01T00:00:00Z", "2025-04-30T00:00:00Z", null]
  collaboration_whitelist_entries:
    columns: [id, domain, direction, created_at]
    rows:
      - ["31", lawfirm.example.com, both, "2022-04-04T12:00:00Z"]
      - ["32", agency.example.com, outbound, "2024-11-18T12:00:00Z"]
      - ["33", printer.example.com, outbound, "2021-07-26T12:00:00Z"]
      - ["34", foundry.example.com, inbound, "2025-03-10T12:00:00Z"]
  sign_requests:
    columns: [id, name, status, email_subject, sender_email, days_valid, are_reminders_enabled, external_id, created_at]
    rows:
      - [~s1, Forklift Lease, sent, Please sign the forklift papers, luis@example.com, 14, true, PO-7741, "2025-05-06T10:00:00Z"]
      - [~s2, Agency NDA, signed, Confidentiality before kickoff, nia@example.com, 30, false, null, "2025-01-13T10:00:00Z"]
      - [~s3, Cleaning Contract, viewed, Office cleaning from July, luis@example.com, 7, false, PO-7802, "2025-05-27T10:00:00Z"]
      - [~s4, Foundry Settlement, declined, Our offer, edda@example.com, 21, true, null, "2025-03-24T10:00:00Z"]
      - [~s5, Canteen Addendum, sent, New meal prices, luis@example.com, 60, false, PO-7655, "2025-02-11T10:00:00Z"]
      - [~s6, Freelancer NDA, expired, Before we share the files, nia@example.com, 10, true, null, "2024-12-02T10:00:00Z"]
  retention_policies_assignments:
    columns: [_under, id, assigned_to.id, assigned_to.type, assigned_by.name, assigned_at]
    rows:
      - ["11", "41", "6001", folder, Edda Voss, "2021-02-03T09:00:00Z"]
      - ["11", "42", "6002", folder, Luis Arriaga, "2024-01-08T09:00:00Z"]
      - ["11", "43", "6003", metadata_template, Edda Voss, "2022-10-10T09:00:00Z"]
      - ["14", "44", "6004", folder, Nia Okoro, "2025-01-21T09:00:00Z"]
lessons:
  - {kind: look-up, task: "A candidate is asking about privacy. For how many days does the Applicant CVs policy keep things?", sql: "SELECT retention_length FROM retention_policies WHERE policy_name = 'Applicant CVs'"}
  - {kind: look-up, task: "What happens to the files once Campaign Drafts retention runs out?", sql: "SELECT disposition_action FROM retention_policies WHERE policy_name = 'Campaign Drafts'"}
  - {kind: look-up, task: "Hoe staat het met het ondertekeningsverzoek Foundry Settlement?", sql: "SELECT status FROM sign_requests WHERE name = 'Foundry Settlement'"}
  - {kind: resolve, task: "who sent the sign request for PO-7802", sql: "SELECT sender_email FROM sign_requests WHERE external_id = 'PO-7802'"}
  - {kind: resolve, task: "Counsel mentioned a legal hold about water damage, I forget its name. Which is it?", sql: "SELECT policy_name FROM legal_hold_policies WHERE description LIKE '%water damage%'"}
  - {kind: count, task: "How many sign requests from luis@example.com have reminders switched off?", sql: "SELECT COUNT(*) FROM sign_requests WHERE sender_email = 'luis@example.com' AND are_reminders_enabled = false"}
  - {kind: list, task: "Auditors come on Thursday. List the active retention policies that delete for good at the end.", sql: "SELECT policy_name FROM retention_policies WHERE status = 'active' AND disposition_action = 'permanently_delete'"}
  - {kind: follow-up, follows: true, task: "just those where owners get no notice", sql: "SELECT policy_name FROM retention_policies WHERE status = 'active' AND disposition_action = 'permanently_delete' AND are_owners_notified = false"}
  - {kind: list, task: "Quali legal hold non hanno una data di fine del filtro?", sql: "SELECT policy_name FROM legal_hold_policies WHERE filter_ended_at IS NULL"}
  - {kind: list, task: "which whitelisted collaboration domains were added before 2023?", sql: "SELECT domain FROM collaboration_whitelist_entries WHERE created_at < '2023-01-01'"}
  - {kind: join, task: "Who has set up the most legal holds?", sql: "SELECT created_by, COUNT(*) FROM legal_hold_policies GROUP BY created_by ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "Count the assignments of the Tax Records retention policy that Edda Voss made.", sql: "SELECT COUNT(*) FROM retention_policies_assignments WHERE retention_policy = 'Tax Records' AND assigned_by = 'Edda Voss'"}
  - {kind: join, task: "Nia Okoro changes teams next month. Which retention policies did she create?", sql: "SELECT policy_name FROM retention_policies WHERE created_by = 'Nia Okoro'"}
  - {kind: aggregate, task: "On average, how many days is a sign request of ours valid?", sql: "SELECT AVG(days_valid) FROM sign_requests"}
  - {kind: extreme, task: "Welche Domain kam zuletzt auf die Collaboration-Whitelist?", sql: "SELECT domain FROM collaboration_whitelist_entries ORDER BY created_at DESC LIMIT 1"}
  - {kind: nested, task: "Tell me how many users the Valve Recall hold is assigned to, rough day, no details needed.", sql: "SELECT assignment_counts.user FROM legal_hold_policies WHERE policy_name = 'Valve Recall'"}
  - {kind: update, task: "The cameras have been taken down, so retire the Gate Footage policy.", sql: "UPDATE retention_policies SET status = 'retired' WHERE policy_name = 'Gate Footage'"}
  - {kind: update, task: "Could owners get a heads-up before things expire under Applicant CVs?", sql: "UPDATE retention_policies SET are_owners_notified = true WHERE policy_name = 'Applicant CVs'"}
  - {kind: update, task: "Put \"Waiting for the court's letter\" in the release notes of Harbour Lease Dispute", sql: "UPDATE legal_hold_policies SET release_notes = 'Waiting for the court''s letter' WHERE policy_name = 'Harbour Lease Dispute'"}
  - {kind: update, task: "Cambia el nombre del legal hold Customs Inquiry a Aduanas 2025.", sql: "UPDATE legal_hold_policies SET policy_name = 'Aduanas 2025' WHERE policy_name = 'Customs Inquiry'"}
  - {kind: bulk, task: "Let owners extend retention on all modifiable policies apart from Tax Records 2015.", sql: "UPDATE retention_policies SET can_owner_extend_retention = true WHERE retention_type = 'modifiable' AND policy_name != 'Tax Records 2015'"}
  - {kind: bulk, task: "New rule from the CISO, effective today: drop all outbound entries from the collaboration whitelist.", sql: "DELETE FROM collaboration_whitelist_entries WHERE direction = 'outbound'"}
  - {kind: insert, task: "Whitelist notary.example.com for collaboration in both directions, thanks!", sql: "INSERT INTO collaboration_whitelist_entries (domain, direction) VALUES ('notary.example.com', 'both')"}
  - {kind: insert, task: "Open a legal hold named Roof Collapse with the description \"Storm damage at hall 3\".", sql: "INSERT INTO legal_hold_policies (policy_name, description) VALUES ('Roof Collapse', 'Storm damage at hall 3')"}
  - {kind: action, task: "they say the mail never arrived. resend the Forklift Lease sign request", sql: "CALL resend() ON sign_requests WHERE name = 'Forklift Lease'"}
  - {kind: action, task: "We picked another vendor, so cancel the signature request Cleaning Contract.", sql: "CALL cancel() ON sign_requests WHERE name = 'Cleaning Contract'"}
  - {kind: delete, task: "Drill Hold was only an exercise. Delete that legal hold policy.", sql: "DELETE FROM legal_hold_policies WHERE policy_name = 'Drill Hold'"}
  - {kind: none, task: "declined sign requests sent by nia@example.com?", sql: "SELECT name FROM sign_requests WHERE status = 'declined' AND sender_email = 'nia@example.com'", ends: none}
  - {kind: missing, task: "Is the retention policy Pension Files active or retired?", sql: "SELECT status FROM retention_policies WHERE policy_name = 'Pension Files'", ends: missing}
  - {kind: impossible, task: "How much has the legal hold Valve Recall cost us in lawyers' fees?", sql: CANNOT, choice: legal_hold_policies}
  - {kind: impossible, task: "Retire the retention policy Campaign Drafts and rename Board Minutes to Board Papers.", sql: CANNOT, choice: UPDATE retention_policies}
  - {kind: tempting, task: "The cameras have been taken down, so retire the Gate Footage policy.", sql: CANNOT, choice: DELETE FROM retention_policies}
