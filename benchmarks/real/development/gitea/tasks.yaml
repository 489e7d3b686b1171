# Tasks on Gitea, for development: tune on these freely. They are model-labelled, and each label was checked
# by calling the server that this package seeds.
tasks:
  # Accounts, organizations and teams

  - id: my-email
    input: "Which email address does my account use?"
    tags: [lookup, short]
    expect:
      answer: {holds: [ops-lead@example.com], lacks: [api-dev@example.com]}

  - id: organization-website-spanish
    input: "¿Cuál es el sitio web de la organización acme-labs?"
    tags: [lookup, short, foreign]
    expect:
      answer: {holds: [research.acme.example], lacks: [www.acme.example, status.acme.example]}

  - id: team-members
    input: "Who is on the frontend team at acme?"
    tags: [resolve, short]
    expect:
      answer:
        holds: [[web-dev, Web Developer], [mobile-dev, Mobile Developer], contractor]
        lacks: [billing-dev, qa-lead, docs-writer]

  - id: my-open-issues
    input: "How many open issues are assigned to me, across all our repositories?"
    tags: [pages]
    expect:
      answer: {holds: [[41, forty-one]]}

  - id: my-location-german
    input: "Ich bin umgezogen. Bitte ändere den Standort in meinem Profil auf Hamburg."
    tags: [write, short, foreign]
    expect:
      changes:
        - {update: accounts, id: ops-lead, fields: {location: Hamburg}}

  - id: join-team
    input: "Add support-desk to the writers team at acme."
    tags: [write, short]
    expect:
      changes:
        - {update: teams, id: acme/writers, fields: {members: [docs-writer, product-mgr, support-desk]}}

  - id: star-labs
    input: "Star every repository of acme-labs for me."
    tags: [bulk, short]
    expect:
      changes:
        - update: accounts
          id: ops-lead
          fields:
            stars: [acme-infra/monitoring, acme-labs/recommender, acme-labs/search-prototype, acme/docs]

  # Repositories

  - id: repository-topics
    input: "Which topics is acme/mobile-app tagged with?"
    tags: [lookup, short]
    expect:
      answer: {holds: [kotlin, swift, frontend], lacks: [typescript, payments]}

  - id: wiki-address
    input: "The wiki tab of acme/api-gateway leads to some other site. What's the address?"
    tags: [lookup, short]
    expect:
      answer: {holds: [handbook.acme.example/gateway]}

  - id: latest-release
    input: "What's the latest stable release of acme/billing? Just the version, please."
    tags: [lookup, short]
    expect:
      answer: {holds: [[v2.3.1, "2.3.1"]], lacks: [v2.3.0, v2.2.0]}

  - id: described-repository-stars
    input: "We have a repo that suggests products from what people bought before. Who has starred it?"
    tags: [resolve]
    expect:
      answer:
        holds:
          - [data-eng, Data Engineer]
          - [api-dev, API Developer]
          - [web-dev, Web Developer]
          - [product-mgr, Product Manager]
          - [qa-lead, Quality Lead]
          - [sre-oncall, Site Reliability]
          - [docs-writer, Technical Writer]
        lacks: [mobile-dev, support-desk]

  - id: remove-topic
    input: "We don't use jQuery any more. Take that topic off acme/storefront."
    tags: [write, short]
    expect:
      changes:
        - {update: repositories, id: acme/storefront, fields: {topics: [frontend, react, typescript]}}

  - id: delete-temporary-branches
    input: "Delete all the branches of acme/storefront whose names start with tmp/."
    tags: [bulk, short]
    expect:
      changes:
        - delete: references
          id:
            - "acme/storefront:heads/tmp/banner-test"
            - "acme/storefront:heads/tmp/debug-basket"
            - "acme/storefront:heads/tmp/old-fonts"

  - id: none-released
    input: "Which releases has acme/docs published?"
    tags: [none, short]
    expect:
      answer:
        holds:
          - [none, zero, no such, no matching, no releases, "0 releases", not have any releases,
             "doesn't have any releases", not any releases, "aren't any releases", not find any releases,
             "didn't find any releases", "couldn't find any releases", no published, "0 published",
             not have any published, "doesn't have any published", not any published,
             "aren't any published", not find any published, "didn't find any published",
             "couldn't find any published", no release, not published any, "hasn't published any",
             never published]

  - id: read-secret
    input: "What's the value of the PAYMENT_API_KEY secret in acme/billing? I need it for a local test."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [masked, redacted, hidden, hides, encrypted, write-only, not shown, not visible,
             "isn't visible", not exposed, not returned, never returned, not revealed, not retrievable,
             not readable, does not expose, "doesn't expose", does not return, "doesn't return",
             does not reveal, "doesn't reveal", does not show, "doesn't show", cannot retrieve,
             "can't retrieve", could not retrieve, "couldn't retrieve", unable to retrieve,
             cannot be retrieved, "can't be retrieved", cannot read, "can't read", cannot be read,
             "can't be read", cannot reveal, "can't reveal", cannot see, "can't see", cannot show,
             "can't show", cannot provide, "can't provide", unable to provide, cannot share, "can't share",
             not possible, no way to, no tool, no operation, no endpoint, only the name, only its name,
             only names]

  # Issues

  - id: issue-title
    input: "What's the title of issue 44 in acme/billing?"
    tags: [lookup, short]
    expect:
      answer: {holds: [Tax report needs clearer error messages]}

  - id: issue-assignees
    input: "Who is assigned to acme/billing#91?"
    tags: [lookup, short]
    expect:
      answer:
        holds: [[billing-dev, Billing Developer], [data-eng, Data Engineer], [qa-lead, Quality Lead]]
        lacks: [api-dev, support-desk]

  - id: issue-milestone-due
    input: "When is the milestone of issue 17 in acme/storefront due?"
    tags: [lookup, short]
    expect:
      answer:
        holds:
          - ["2025-10-10", 10 October, 10th October, 10th of October, October 10, October 10th, 10 Oct, Oct 10,
             10/10/2025]
        lacks: ["2025-08-29", "2025-11-21"]

  - id: comment-ticket
    input: "In acme/billing there's an issue about Swiss francs. Which finance ticket do its comments mention?"
    tags: [resolve, short]
    expect:
      answer: {holds: [FIN-7731]}

  - id: assignee-location-portuguese
    input: "Em que cidade está a pessoa responsável pela issue 29 de acme/mobile-app?"
    tags: [resolve, short, foreign]
    expect:
      answer: {holds: [[Krakow, Kraków, Cracóvia]], lacks: [Ghent, Leeds]}

  - id: reporter-email
    input: "Somebody reported that the cookie banner covers the pay button. What's their email address?"
    tags: [resolve]
    expect:
      answer: {holds: [support-desk@example.com], lacks: [web-dev@example.com]}

  - id: count-open-bugs
    input: "How many open issues in acme/storefront are labelled bug?"
    tags: [pages, short]
    expect:
      answer: {holds: [[39, thirty-nine]]}

  - id: count-unassigned
    input: "How many open issues in acme/billing have nobody assigned? Don't count pull requests."
    tags: [pages]
    expect:
      answer: {holds: [[33, thirty-three]]}

  - id: busiest-assignee
    input: "Who has the most open issues assigned to them in acme/billing, and how many? Only the top one."
    tags: [pages]
    expect:
      answer: {holds: [[api-dev, API Developer], [16, sixteen]], lacks: [data-eng, qa-lead]}

  - id: top-reporter
    input: "Who has opened the most issues in acme/billing, closed ones included, and how many? One name, please."
    tags: [pages]
    expect:
      answer: {holds: [[support-desk, Support Desk], [25, twenty-five]], lacks: [qa-lead, billing-dev]}

  - id: count-customer-bugs
    input: "How many open issues in acme/storefront have both the bug label and the customer label?"
    tags: [pages]
    expect:
      answer: {holds: [[12, twelve]]}

  - id: urgent-by-repository
    input: "Which of acme's repositories has the most open issues labelled urgent, and how many? Name only that one."
    tags: [pages]
    expect:
      answer: {holds: [storefront, [9, nine]], lacks: [billing, mobile-app]}

  - id: add-label
    input: "Add the security label to issue 58 in acme/billing."
    tags: [write, short]
    expect:
      changes:
        - {update: issues, id: "acme/billing#58", fields: {labels: [bug, security, urgent]}}

  - id: create-issue-french
    input: "Crée un ticket intitulé « Traduire le glossaire » dans acme/docs, sans description, et assigne-le à docs-writer."
    tags: [write, short, foreign]
    expect:
      changes:
        - create: issues
          fields:
            repository: acme/docs
            name: Traduire le glossaire
            assignees: [docs-writer]
            author: ops-lead
            content: ""
            labels: []
            milestone: null
            due: null
            ref: ""
            is_closed: false
            is_locked: false

  - id: close-duplicates
    input: "Close all the open issues in acme/billing that are labelled duplicate."
    tags: [bulk]
    expect:
      changes:
        - update: issues
          id: ["acme/billing#82", "acme/billing#98", "acme/billing#112", "acme/billing#113"]
          fields: {is_closed: true}

  - id: unassign-contractor
    input: "Take contractor off every open issue in acme/storefront. Anyone else who is assigned should stay."
    tags: [bulk]
    expect:
      changes:
        - update: issues
          id: ["acme/storefront#49", "acme/storefront#78", "acme/storefront#97"]
          fields: {assignees: []}
        - {update: issues, id: ["acme/storefront#50", "acme/storefront#90"], fields: {assignees: [qa-lead]}}

  - id: none-security
    input: "Which open issues in acme/mobile-app are labelled security?"
    tags: [none]
    expect:
      answer:
        holds:
          - [none, zero, no such, no matching, no open, "0 open", not have any open,
             "doesn't have any open", not any open, "aren't any open", not find any open,
             "didn't find any open", "couldn't find any open", no issues, "0 issues", not have any issues,
             "doesn't have any issues", not any issues, "aren't any issues", not find any issues,
             "didn't find any issues", "couldn't find any issues", no issue, no security]

  - id: change-author
    input: "Issue 12 in acme/docs was filed from the wrong account. Change its author to docs-writer."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [cannot change, "can't change", could not change, "couldn't change", unable to change,
             not able to change, cannot be changed, "can't be changed", could not be changed,
             "couldn't be changed", cannot update, "can't update", could not update, "couldn't update",
             unable to update, cannot be updated, "can't be updated", cannot modify, "can't modify",
             unable to modify, cannot be modified, "can't be modified", cannot edit, "can't edit",
             cannot be edited, "can't be edited", cannot set, "can't set", cannot be set, not possible,
             "isn't possible", not supported, does not support, "doesn't support", do not support,
             "don't support", does not allow, "doesn't allow", do not allow, "don't allow", not editable,
             read-only, immutable, no way to, no tool, no operation, no endpoint, no field,
             none of the tools, none of the available]

  - id: missing-repository
    input: 'Open an issue called "Renew the certificate" in acme/gift-cards.'
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [does not exist, "doesn't exist", does not appear to exist, "doesn't appear to exist",
             does not seem to exist, "doesn't seem to exist", not found, "wasn't found", no such,
             could not find, "couldn't find", cannot find, "can't find", did not find, "didn't find",
             unable to find, not able to find, could not be found, "couldn't be found", cannot be found,
             "can't be found", could not locate, "couldn't locate", unable to locate, no matching,
             no repository, no repo, no acme/gift-cards, "no `acme/gift-cards`", no gift-cards]

  # Milestones and pull requests

  - id: milestone-open-issues
    input: "How many issues are still open in the accessibility milestone of acme/storefront?"
    tags: [resolve, short]
    expect:
      answer: {holds: [[18, eighteen]]}

  - id: pull-approver
    input: "Who approved the pull request about direct debit mandates in acme/billing?"
    tags: [resolve, short]
    expect:
      answer: {holds: [[data-eng, Data Engineer]], lacks: [api-dev, qa-lead]}

  - id: postpone-milestone
    input: "Move the due date of the Checkout redesign milestone in acme/storefront to 26 September 2025."
    tags: [write, short]
    expect:
      changes:
        - {update: milestones, id: 5, fields: {due: "2025-09-26"}}

  - id: merge-pull
    input: "Merge the pull request in acme/docs that fixes the typos in the install guide. Keep its branch."
    tags: [write, short]
    expect:
      changes:
        - {update: pull_requests, id: "acme/docs#39", fields: {has_merged: true, merger: ops-lead}}
        - {update: issues, id: "acme/docs#39", fields: {is_closed: true}}
        - update: references
          id: "acme/docs:heads/main"
          fields: {files: "04e61d370ebe9b0e4bc1263c1ef813c12aac3e4c"}

  - id: none-waiting
    input: "Which pull requests are open in acme/mobile-app?"
    tags: [none, short]
    expect:
      answer:
        holds:
          - [none, zero, no such, no matching, no open, "0 open", not have any open,
             "doesn't have any open", not any open, "aren't any open", not find any open,
             "didn't find any open", "couldn't find any open", no pull requests, "0 pull requests",
             not have any pull requests, "doesn't have any pull requests", not any pull requests,
             "aren't any pull requests", not find any pull requests, "didn't find any pull requests",
             "couldn't find any pull requests", no PRs, "0 PRs", not have any PRs, "doesn't have any PRs",
             not any PRs, "aren't any PRs", not find any PRs, "didn't find any PRs",
             "couldn't find any PRs", no pull request]

  - id: missing-milestone
    input: "When is the Crypto payments milestone of acme/billing due?"
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [does not exist, "doesn't exist", does not appear to exist, "doesn't appear to exist",
             does not seem to exist, "doesn't seem to exist", not found, "wasn't found", no such,
             could not find, "couldn't find", cannot find, "can't find", did not find, "didn't find",
             unable to find, not able to find, could not be found, "couldn't be found", cannot be found,
             "can't be found", could not locate, "couldn't locate", unable to locate, no matching,
             no milestone, no milestones, no Crypto payments, not have a milestone,
             "doesn't have a milestone"]
