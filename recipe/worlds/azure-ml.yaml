document: powerplatform/Azure_Machine_Learning.swagger.json
tables:
  subscriptions:
    columns: [subscriptionId, displayName, state, subscriptionPolicies.spendingLimit]
    rows:
      - [~s1, Agri Science, Enabled, "Off"]
      - [~s2, Student Credits, PastDue, "On"]
      - [~s3, Old Pilot, Disabled, "On"]
  resourcegroups:
    columns: [_under, name, location]
    rows:
      - [~s1, rg-fields, westeurope]
      - [~s1, rg-barns, northeurope]
  workspaces:
    columns: [_under, id, name, location, properties.friendlyName, properties.description, systemData.createdBy]
    rows:
      - [[~s1, rg-fields], cropvision, cropvision, westeurope, Crop Vision, Drone pictures of wheat and barley, noor@example.com]
      - [[~s1, rg-fields], soilwatch, soilwatch, swedencentral, Soil Watch, Moisture probes and irrigation, piet@example.com]
      - [[~s1, rg-barns], herdlab, herdlab, northeurope, Herd Lab, Collar readings from dairy cows, noor@example.com]
  computes:
    columns: [_under, name, location, properties.computeType, properties.provisioningState, properties.description, properties.createdOn]
    rows:
      - [[~s1, rg-fields, cropvision], gpu-pool, westeurope, AmlCompute, Succeeded, Shared training cluster, "2024-03-04T09:00:00Z"]
      - [[~s1, rg-fields, cropvision], noor-box, westeurope, ComputeInstance, Succeeded, Notebook machine for labelling, "2024-10-21T09:00:00Z"]
      - [[~s1, rg-fields, cropvision], gpu-pool-old, westeurope, AmlCompute, Failed, null, "2023-07-10T09:00:00Z"]
      - [[~s1, rg-fields, soilwatch], piet-box, swedencentral, ComputeInstance, Succeeded, Borrowed for the thesis, "2025-02-17T09:00:00Z"]
      - [[~s1, rg-barns, herdlab], barn-cluster, northeurope, AKS, Creating, Serves the milking robots, "2025-06-02T09:00:00Z"]
  jobs:
    columns: [_under, id, name, properties.experimentName, properties.jobType, properties.status, properties.isArchived, systemData.createdBy, systemData.createdAt]
    rows:
      - [[~s1, rg-fields, cropvision], rust-tune-1, rust-tune-1, leaf-disease, Sweep, Completed, false, noor@example.com, "2025-04-08T09:00:00Z"]
      - [[~s1, rg-fields, cropvision], rust-tune-2, rust-tune-2, leaf-disease, Sweep, Running, false, noor@example.com, "2025-06-09T09:00:00Z"]
      - [[~s1, rg-fields, cropvision], tile-prep, tile-prep, mosaics, Pipeline, Failed, false, ines@example.com, "2025-05-15T09:00:00Z"]
      - [[~s1, rg-fields, cropvision], weed-baseline, weed-baseline, weeds, Command, Failed, true, noor@example.com, "2024-11-26T09:00:00Z"]
      - [[~s1, rg-fields, soilwatch], probe-clean, probe-clean, drought, Command, Queued, false, piet@example.com, "2025-06-10T09:00:00Z"]
      - [[~s1, rg-barns, herdlab], gait-fit, gait-fit, lameness, Command, Completed, false, ines@example.com, "2025-03-03T09:00:00Z"]
  models:
    columns: [_under, name, properties.latestVersion, properties.isArchived, properties.description, systemData.createdBy]
    rows:
      - [[~s1, rg-fields, cropvision], rust-spotter, "7", false, Finds fungus on leaves, noor@example.com]
      - [[~s1, rg-fields, cropvision], weed-mapper, "2", true, Outlines thistle patches, ines@example.com]
      - [[~s1, rg-fields, soilwatch], dry-spell, "4", false, Predicts when to water, piet@example.com]
      - [[~s1, rg-barns, herdlab], limp-detector, "3", false, null, ines@example.com]
  online_endpoints:
    columns: [_under, name, location, properties.authMode, properties.provisioningState, properties.scoringUri]
    rows:
      - [[~s1, rg-fields, cropvision], leaf-api, westeurope, Key, Succeeded, "https://leaf.example.com/score"]
      - [[~s1, rg-fields, cropvision], thistle-api, westeurope, AMLToken, Failed, null]
      - [[~s1, rg-fields, soilwatch], water-api, swedencentral, AADToken, Succeeded, "https://water.example.com/score"]
lessons:
  - {kind: look-up, task: "Is there a cap on spending for the Student Credits subscription?", sql: "SELECT subscriptionPolicies.spendingLimit FROM subscriptions WHERE displayName = 'Student Credits'"}
  - {kind: look-up, task: "The app team wants to call the online endpoint leaf-api in cropvision (Agri Science). What URL do they score against?", sql: "SELECT properties.scoringUri FROM online_endpoints WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND name = 'leaf-api'"}
  - {kind: look-up, task: "Agri Science: in welcher Region liegt die Resource Group rg-barns?", sql: "SELECT location FROM resourcegroups WHERE subscription = 'Agri Science' AND name = 'rg-barns'"}
  - {kind: look-up, task: "what version is the rust-spotter model up to? workspace cropvision", sql: "SELECT properties.latestVersion FROM models WHERE workspaceName = 'cropvision' AND name = 'rust-spotter'"}
  - {kind: resolve, task: "I forget the name of the workspace about irrigation, in rg-fields under Agri Science. What is it?", sql: "SELECT name FROM workspaces WHERE resourceGroupName = 'rg-fields' AND subscription = 'Agri Science' AND properties.description LIKE '%irrigation%'"}
  - {kind: resolve, task: "Which compute in cropvision is the one for labelling? Subscription is Agri Science.", sql: "SELECT name FROM computes WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND properties.description LIKE '%labelling%'"}
  - {kind: count, task: "How many subscriptions are not Enabled? Finance wants to know by noon.", sql: "SELECT COUNT(*) FROM subscriptions WHERE state != 'Enabled'"}
  - {kind: list, task: "List the jobs that failed in the cropvision workspace of Agri Science.", sql: "SELECT id FROM jobs WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND properties.status = 'Failed'"}
  - {kind: follow-up, follows: true, task: "skip the archived ones", sql: "SELECT id FROM jobs WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND properties.status = 'Failed' AND properties.isArchived = false"}
  - {kind: count, task: "Combien de jobs noor@example.com a-t-elle lancés dans cropvision depuis le 1er avril 2025 ?", sql: "SELECT COUNT(*) FROM jobs WHERE workspaceName = 'cropvision' AND systemData.createdBy = 'noor@example.com' AND systemData.createdAt >= '2025-04-01'"}
  - {kind: list, task: "Docs day! Which herdlab models in Agri Science still lack a description?", sql: "SELECT name FROM models WHERE workspaceName = 'herdlab' AND subscription = 'Agri Science' AND properties.description IS NULL"}
  - {kind: join, task: "Which experiment has the most jobs in cropvision, Agri Science?", sql: "SELECT properties.experimentName, COUNT(*) FROM jobs WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' GROUP BY properties.experimentName ORDER BY COUNT(*) DESC LIMIT 1"}
  - {kind: join, task: "what resource groups does Agri Science have", sql: "SELECT name FROM resourcegroups WHERE subscription = 'Agri Science'"}
  - {kind: aggregate, task: "Break down the computes of Agri Science's cropvision by compute type, with counts.", sql: "SELECT properties.computeType, COUNT(*) FROM computes WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' GROUP BY properties.computeType"}
  - {kind: extreme, task: "I've been away for a week. Who submitted the newest job in cropvision?", sql: "SELECT systemData.createdBy FROM jobs WHERE workspaceName = 'cropvision' ORDER BY systemData.createdAt DESC LIMIT 1"}
  - {kind: nested, task: "How do clients authenticate to the water-api online endpoint in soilwatch?", sql: "SELECT properties.authMode FROM online_endpoints WHERE workspaceName = 'soilwatch' AND name = 'water-api'"}
  - {kind: update, task: "The dry-spell model in soilwatch (Agri Science) is superseded, archive it.", sql: "UPDATE models SET properties.isArchived = true WHERE workspaceName = 'soilwatch' AND subscription = 'Agri Science' AND name = 'dry-spell'"}
  - {kind: tempting, task: "The dry-spell model in soilwatch (Agri Science) is superseded, archive it.", sql: CANNOT, choice: DELETE FROM models}
  - {kind: update, task: "Could the herdlab workspace in rg-barns, Agri Science, get the friendly name Dairy Lab?", sql: "UPDATE workspaces SET properties.friendlyName = 'Dairy Lab' WHERE resourceGroupName = 'rg-barns' AND subscription = 'Agri Science' AND name = 'herdlab'"}
  - {kind: update, task: "Imposta la descrizione del modello limp-detector in herdlab su \"Flags sore hooves\".", sql: "UPDATE models SET properties.description = 'Flags sore hooves' WHERE workspaceName = 'herdlab' AND name = 'limp-detector'"}
  - {kind: update, task: "thistles are back, so bring the weed-mapper model in cropvision out of the archive", sql: "UPDATE models SET properties.isArchived = false WHERE workspaceName = 'cropvision' AND name = 'weed-mapper'"}
  - {kind: bulk, task: "In Agri Science / cropvision, delete all failed jobs except tile-prep. Ines is still debugging that.", sql: "DELETE FROM jobs WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND properties.status = 'Failed' AND id != 'tile-prep'"}
  - {kind: bulk, task: "Archive every model that ines@example.com created in herdlab.", sql: "UPDATE models SET properties.isArchived = true WHERE workspaceName = 'herdlab' AND systemData.createdBy = 'ines@example.com'"}
  - {kind: action, task: "Wrong learning rate, sorry. Cancel the job rust-tune-2 in cropvision, Agri Science.", sql: "CALL cancel() ON jobs WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND id = 'rust-tune-2'"}
  - {kind: action, task: "Piet is on holiday, so stop the compute piet-box in soilwatch.", sql: "CALL stop() ON computes WHERE workspaceName = 'soilwatch' AND name = 'piet-box'"}
  - {kind: tempting, task: "Piet is on holiday, so stop the compute piet-box in soilwatch.", sql: CANNOT, choice: DELETE FROM computes}
  - {kind: action, task: "De compute noor-box in cropvision (Agri Science) hangt. Graag een restart.", sql: "CALL restart() ON computes WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND name = 'noor-box'"}
  - {kind: delete, task: "Tear down the thistle-api online endpoint in cropvision, it never worked.", sql: "DELETE FROM online_endpoints WHERE workspaceName = 'cropvision' AND name = 'thistle-api'"}
  - {kind: none, task: "Which Sweep jobs in cropvision have failed? Agri Science subscription.", sql: "SELECT id FROM jobs WHERE workspaceName = 'cropvision' AND subscription = 'Agri Science' AND properties.jobType = 'Sweep' AND properties.status = 'Failed'", ends: none}
  - {kind: missing, task: "What state is the subscription Forestry Trials in?", sql: "SELECT state FROM subscriptions WHERE displayName = 'Forestry Trials'", ends: missing}
  - {kind: impossible, task: "How much was last month's bill for the Agri Science subscription?", sql: CANNOT, choice: subscriptions}
  - {kind: impossible, task: "How much electricity did the compute gpu-pool in cropvision use?", sql: CANNOT, choice: computes}
