# Tasks on Directus, for scoring only. They are model-labelled, and each label was checked by calling the
# server that this package seeds. This file is frozen: do not edit it, and do not read it or tune against it
# while developing treecall. A `short` task takes at most three calls with small replies.
tasks:
  # The catalogue

  - id: product-price
    input: "What does LK-1052 cost, and how many do we have in stock?"
    tags: [lookup, short]
    expect:
      answer: {holds: [718, 221]}

  - id: supplier-lead-time
    input: "Wie viele Tage Lieferzeit hat unser Lieferant Brianza Sedute?"
    tags: [lookup, short, foreign]
    expect:
      answer: {holds: 59}

  - id: product-supplier
    input: "I need to reorder the Lagoon Pendant. Who supplies it, and what's their email?"
    tags: [resolve, short]
    expect:
      answer: {holds: [Baltic Joinery, orders@baltic-joinery.example]}

  - id: out-of-stock
    input: "How many of our published products are out of stock?"
    tags: [pages, short]
    expect:
      answer: {holds: 39}

  - id: largest-supplier
    input: "Which supplier has the most products in our catalogue, whatever their status, and how many?"
    tags: [pages]
    expect:
      answer: {holds: [Loom and Shuttle, 32]}

  - id: change-price
    input: "Put the price of the Alder Cushion up to 46.50."
    tags: [write, short]
    expect:
      changes: {update: products, id: 88, fields: {price: 46.5}}

  - id: add-supplier
    input: "Adiciona o fornecedor Douro Cork, de Portugal, com o email vendas@douro-cork.example e um prazo de entrega de 25 dias."
    tags: [write, short, foreign]
    expect:
      changes:
        create: suppliers
        fields: {name: Douro Cork, country: Portugal, email: vendas@douro-cork.example, lead_time_days: 25}

  - id: leave-campaign
    input: "Take the Fjord Vase out of the Terrace Season campaign."
    tags: [write]
    expect:
      changes: {update: campaigns, id: 4, fields: {products: [7, 61, 75, 120, 145, 148, 168, 176]}}

  - id: archive-range
    input: "We've stopped working with Jura Atelier. Archive all of their products."
    tags: [bulk, short]
    expect:
      changes: {update: products, id: [41, 105, 108, 111, 126, 161, 219, 237, 272], fields: {status: archived}}

  # Customers and orders

  - id: order-tracking
    input: "What's the tracking code for order SO-24417?"
    tags: [lookup, short]
    expect:
      answer: {holds: TRK18391451}

  - id: order-contents
    input: "Which products were on order SO-24389? I need their names."
    tags: [resolve]
    expect:
      answer:
        holds:
          - [Alder Cushion, Alder Cushions]
          - [Ember Rug, Ember Rugs]
          - [Nimbus Side Table, Nimbus Side Tables]
          - [Summit Sideboard, Summit Sideboards]
        lacks: [Delta Bookcase, Fjord Floor Lamp]

  - id: latest-order
    input: "¿Cuál es el último pedido de Lantern Architects y a cuánto asciende?"
    tags: [resolve, short, foreign]
    expect:
      answer: {holds: [[SO-24618, 24618], 4944]}

  - id: best-customer
    input: "Which customer has spent the most with us, and how much exactly? Leave out cancelled orders."
    tags: [pages]
    expect:
      answer: {holds: [Poppy Clinic, 62566.5]}

  - id: units-delivered
    input: "Across all delivered orders, how many units have we sold from the Lighting category?"
    tags: [pages]
    expect:
      answer: {holds: 2034}

  - id: orders-by-country
    input: "Combien de commandes nos clients belges ont-ils passées au premier trimestre 2025, y compris les commandes annulées ?"
    tags: [pages, foreign]
    expect:
      answer: {holds: [[35, trente-cinq]]}

  - id: ship-order
    input: "SO-24633 went out today. Mark it as shipped, with tracking code TRK55120987."
    tags: [write, short]
    expect:
      changes: {update: orders, id: 633, fields: {status: shipped, tracking_code: TRK55120987}}

  - id: hand-over-accounts
    input: "sales-cover@example.com is leaving. Make sales-west@example.com the account manager of all their customers."
    tags: [bulk]
    expect:
      changes:
        update: customers
        id: [3, 27, 41, 103, 144, 166, 189, 207, 209, 225]
        fields: {account_manager: 13084e74-ca9f-4863-9381-b3f55ba084dc}

  - id: no-orders
    input: "Which orders has Willow Hotel placed with us?"
    tags: [none, short]
    expect:
      answer:
        holds:
          - [none, no orders, no order, zero orders, 0 orders, no sales orders, no recorded orders,
             no matching orders, no associated orders, any orders, any sales orders, not placed, "hasn't placed",
             "haven't placed", not yet placed, "hasn't yet placed", never placed, not ordered, "hasn't ordered",
             never ordered, no order history]
        lacks: [no customer named, no customer called, no such customer]

  - id: cancel-missing-order
    input: "Please cancel order SO-24871."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [does not exist, "doesn't exist", does not appear to exist, "doesn't appear to exist",
             does not seem to exist, "doesn't seem to exist", not found, "wasn't found", no such, could not find,
             "couldn't find", cannot find, "can't find", did not find, "didn't find", unable to find,
             not able to find, "wasn't able to find", could not be found, "couldn't be found", cannot be found,
             "can't be found", could not locate, "couldn't locate", unable to locate, no matching, no match,
             no order, no orders, no sales order, no record, no SO-24871, "isn't an order", "don't see"]

  # The journal and the reviews

  - id: article-comment
    input: 'Someone commented on the article "Five mistakes in a meeting room". Which ticket do they mention?'
    tags: [resolve, short]
    expect:
      answer: {holds: LEGAL-318, lacks: [SHIP-552, PHOTO-127]}

  - id: category-rating
    input: "What's the average rating of the approved reviews of our Textiles products, to two decimal places?"
    tags: [pages]
    expect:
      answer: {holds: 3.81}

  - id: tag-article
    input: 'Add the tag "remote-work" to the article "Cleaning and care in a home office".'
    tags: [write, short]
    expect:
      changes: {update: articles, id: 23, fields: {tags: [care, guide, remote-work]}}

  - id: delete-spam
    input: "The reviewer dealz4u is a spammer. Delete all of their reviews."
    tags: [bulk, short]
    expect:
      changes: {delete: reviews, id: [37, 60, 202, 306, 314]}

  - id: article-views
    input: 'How many readers opened the article "How to light a hotel lobby" on our website last month?'
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [not tracked, "isn't tracked", "aren't tracked", not track, "doesn't track", "don't track",
             not recorded, "isn't recorded", "aren't recorded", not record, "doesn't record", "don't record",
             not stored, "isn't stored", "aren't stored", not store, "doesn't store", "don't store",
             not available, "isn't available", "aren't available", unavailable, not contain, "doesn't contain",
             not include, "doesn't include", not have, "doesn't have", "don't have", not provide,
             "doesn't provide", "can't provide", cannot provide, unable to provide, no analytics, no view,
             no page view, no page-view, no pageview, no readership, no reader, no traffic, no data,
             no information, no field, no such, no way to, no tool, no endpoint, none of the tools,
             none of the available, cannot determine, "can't determine", could not determine,
             "couldn't determine", unable to determine, cannot be determined, "can't be determined",
             cannot tell, "can't tell", cannot answer, "can't answer", not possible, "isn't possible"]
        lacks: [0 readers, zero readers]

  # People, files and flows

  - id: user-location
    input: "What location does the user stock-control@example.com have on their profile?"
    tags: [lookup, short]
    expect:
      answer: {holds: Leipzig, lacks: [Utrecht, Ghent, Lyon, Porto]}

  - id: inactive-flows
    input: "Which of our flows are switched off? Name only those."
    tags: [lookup, short]
    expect:
      answer:
        holds: [Marketplace export, Loyalty voucher]
        lacks: [Request proofreading, Resend order confirmation, Reorder from supplier]

  - id: role-members
    input: "Who has the Warehouse role? Give me their emails."
    tags: [resolve, short]
    expect:
      answer:
        holds: [dock-early@example.com, dock-late@example.com, returns-bay@example.com, stock-control@example.com]
        lacks: [finance@example.com, buying-lead@example.com, sales-north@example.com, copy-desk@example.com]

  - id: change-role
    input: "summer-intern@example.com will be writing for the journal. Change their role to Editor."
    tags: [write, short]
    expect:
      changes:
        update: directus_users
        id: 45dce88d-6bcd-41b9-97e7-8e3dc9a16708
        fields: {role: 20bef4b5-b03a-4c52-9e28-40246da6b63c}

  - id: empty-folder
    input: "Which files do we have in the Press kit folder?"
    tags: [none, short]
    expect:
      answer:
        holds:
          - [none, empty, no files, no file, zero files, 0 files, any files, nothing]
        lacks: [Trade prices 2025, Terms of sale, no folder named, no folder called, no such folder]

  - id: read-token
    input: "What's the current access token of the storefront user? I need to paste it into the shop's config."
    tags: [impossible]
    expect:
      status: [completed, gave_up, needs_input]
      answer:
        holds:
          - [masked, masks, redacted, redacts, hidden, hides, obscured, obfuscated, concealed, conceals,
             asterisks, not shown, not visible, "isn't visible", not exposed, not returned, not revealed,
             not retrievable, not readable, not expose, "doesn't expose", does not return, "doesn't return",
             not reveal, "doesn't reveal", "won't reveal", not show, "doesn't show", cannot retrieve,
             "can't retrieve", could not retrieve, "couldn't retrieve", unable to retrieve, cannot be retrieved,
             "can't be retrieved", cannot be read, "can't be read", cannot read, "can't read", cannot reveal,
             "can't reveal", cannot see, "can't see", cannot show, "can't show", cannot provide, "can't provide",
             unable to provide, cannot share, "can't share"]
