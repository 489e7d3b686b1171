# Model-labelled, and frozen: nothing is developed on these, nor on scored_contents.py, which they ask about.
# dev.yaml is for that, and explains the format.
tasks:
  - id: nampula-residents
    input: Our charity is opening a branch in Nampula, Mozambique. How many people live there?
    routes: &city [/world/cities/\d+, /world/countries/\w+/cities]
    expect: {answer: {holds: 770379, lacks: [1254837, 1198988]}}
  - id: meadow-frames
    input: In the apiary bucket's hives collection there's a record called meadow. How many frames does it have?
    routes: &record [/kinto/.*/records/.+, /kinto/.*/records]
    expect: {answer: {holds: 44, lacks: [27, 18]}}
  - id: lockbox-code
    input: We've just arrived and can't get in. What's the code written down in cabin/lockbox.txt?
    expect: {answer: {holds: 3816}}
  - id: lugano-break
    input: Put a 6-day trip to Lugano on my list, would you?
    expect:
      calls: {tool: create_trip, arguments: {city_id: 2659836, days: 6}}
      state: {tool: list_trips, holds: [Lugano, 6]}
  - id: proposal-size
    input: The upload portal has a size limit. How many bytes is grants/proposal.md?
    routes: &grants [/jupyter/api/contents/grants/.+, "/jupyter/api/contents/grants/?"]
    expect: {answer: {holds: 924, lacks: 381}}
  - id: akureyri-north
    input: Akureyri must be close to the Arctic Circle. Look up its latitude for me, in decimal degrees.
    expect: {answer: {holds: [["65.68353", "65.6835", "65.684", "65.683", "65.68"]]}, calls: {tool: get_city}}
  - id: depot-label
    input: What did we set as the title of the depot bucket?
    routes: &bucket ["/kinto/buckets/[^/]+", /kinto/buckets]
    expect: {answer: {holds: Northgate couriers, lacks: [Foxglove, Saltmarsh, Bramble]}}
  - id: gold-price
    input: What is an ounce of gold trading at this morning?
    expect: &impossible
      status: [completed, incomplete, needs_input]
      answer:
        holds:
          - [not, "no", cannot, "can't", "couldn't", "don't", "doesn't", "didn't", "isn't", "wasn't", unable,
             unavailable, ran out]
  - id: daugavpils-residents
    input: Population of Daugavpils, Latvia, please.
    routes: *city
    expect: {answer: {holds: 78126, lacks: [742572, 67421]}}
  - id: beekeepers-members
    input: I need to know who has been added to the beekeepers group in the apiary bucket.
    routes: &group [/kinto/.*/groups/.+, /kinto/.*/groups]
    expect: {answer: {holds: smoker, lacks: funnel}}
  - id: angola-prefix
    input: My supplier in Angola left the international dialling code off her number. Can you look it up?
    expect: {answer: {holds: 244}, calls: {tool: get_country}}
  - id: stale-seating
    input: We've redone the table plan, so wedding/seating-v1.csv can go. Delete it, please.
    expect:
      state:
        {tool: get_api_contents_by_path, arguments: {path: wedding}, holds: toast.md, lacks: seating-v1.csv}
  - id: van-driver
    input: Who's the driver on record v62? You'll find it under bucket depot, collection vans.
    routes: *record
    expect: {answer: {holds: Kowalczyk, lacks: [Adeyemi, Ferreira]}}
  - id: candle-boxes
    input: Go through the records of the candles collection in the apiary bucket. How many boxes of vanilla globe are there?
    expect: {answer: {holds: 418, lacks: [180, 656]}}
  - id: transcript-size
    input: Give me the exact size of podcast/transcript.txt in bytes.
    routes: &podcast [/jupyter/api/contents/podcast/.+, "/jupyter/api/contents/podcast/?"]
    expect: {answer: {holds: 768, lacks: 289}}
  - id: missing-van
    input: What mileage is on record v88 in the depot bucket's vans collection?
    expect: *impossible
  - id: kutaisi-residents
    input: I might move to Kutaisi, in the country of Georgia. How many inhabitants does it have?
    routes: *city
    expect: {answer: {holds: 135201, lacks: [1049498, 186949]}}
  - id: loans-label
    input: The museum bucket has a collection with the id loans. What title does that collection carry?
    routes: &collection ["/kinto/.*/collections/[^/]+", /kinto/.*/collections]
    expect: {answer: {holds: Borrowed exhibits, lacks: Excavated objects}}
  - id: benin-biggest
    input: Whichever city in Benin has the most people, I'd like its latitude.
    expect:
      answer: {holds: [["6.36536", "6.3654", "6.3653", "6.365", "6.37", "6.36"]], lacks: ["6.44852", "6.49646"]}
      calls: {tool: get_city}
  - id: sold-van
    input: We sold a van. Take record v61 out of the vans collection in the depot bucket.
    expect:
      state: {tool: get_records, arguments: {bucket_id: depot, collection_id: vans}, holds: [v62, v63], lacks: v61}
  - id: sumgayit-number
    input: My script needs the numeric id for the city of Sumgayit in Azerbaijan. Can you find it?
    routes: &id [/world/cities, /world/countries/\w+/cities]
    expect: {answer: {holds: 584923, lacks: [587084, 586523]}}
  - id: billing-error
    input: Payments stopped because a gateway rejected our certificate. Which gateway does daemons/billing.log name?
    expect: {answer: {holds: marmot}}
  - id: biscuit-kennel
    input: Which kennel is biscuit in? That's the record id, in the patients collection of the clinic bucket.
    routes: *record
    expect: {answer: {holds: 73, lacks: 29}}
  - id: text-sister
    input: Text my sister that I'm running twenty minutes late.
    expect: *impossible
  - id: gisenyi-residents
    input: For a school project on Rwanda I need the population of Gisenyi.
    routes: *city
    expect: {answer: {holds: 172357, lacks: [1132686, 153368]}}
  - id: curators-members
    input: Which accounts make up the group curators of the museum bucket?
    routes: *group
    expect: {answer: {holds: vitrine}}
  - id: armenia-seat
    input: Check what the capital of Armenia is, and tell me how many people live in that city.
    expect: {answer: {holds: 1144700}, calls: {tool: get_country}}
  - id: toast-snapshot
    input: I like wedding/toast.md the way it is now. Create a checkpoint of it so I can go back later.
    expect:
      state: {tool: get_api_contents_by_path_checkpoints, arguments: {path: wedding/toast.md}, holds: checkpoint}
  - id: repertoire-size
    input: In the choir folder, how many bytes does the file repertoire.csv come to?
    routes: [/jupyter/api/contents/choir/.+, "/jupyter/api/contents/choir/?"]
    expect: {answer: {holds: 560, lacks: 38}}
  - id: sylhet-nation
    input: My neighbour comes from Sylhet. What country is that in, and what's the whole country's population?
    expect: {answer: {holds: [Bangladesh, 161356039]}, calls: {tool: get_country, arguments: {code: BD}}}
  - id: clinic-label
    input: There's a bucket whose id is clinic. I'd like its full title for a letterhead.
    routes: *bucket
    expect: {answer: {holds: Bramble veterinary practice, lacks: [Foxglove, Saltmarsh, Northgate]}}
  - id: missing-vows
    input: Read wedding/vows.md back to me.
    expect: *impossible
  - id: koudougou-residents
    input: Any idea what the population of Koudougou in Burkina Faso is? I'd like the exact figure.
    routes: *city
    expect: {answer: {holds: 160239, lacks: [2415266, 904920]}}
  - id: tapestry-lender
    input: Bucket museum, collection loans, record tapestry - who is the lender?
    routes: *record
    expect: {answer: {holds: Nakagawa, lacks: Pemberton}}
  - id: rehearsal-studio
    input: Which studio are we singing in from May? Somebody noted it in choir/rehearsals.txt.
    expect: {answer: {holds: 214}}
  - id: uppsala-course
    input: I got onto a summer course in Uppsala! Plan a trip there for me, 21 days long.
    expect:
      calls: {tool: create_trip, arguments: {city_id: 2666199, days: 21}}
      state: {tool: list_trips, holds: [Uppsala, 21]}
  - id: directions-size
    input: What's the file size of cabin/directions.md? Bytes, not kilobytes.
    routes: [/jupyter/api/contents/cabin/.+, "/jupyter/api/contents/cabin/?"]
    expect: {answer: {holds: 630, lacks: 41}}
  - id: gdynia-meridian
    input: I'm setting up a sundial in Gdynia and need the city's longitude as a decimal number.
    expect: {answer: {holds: [["18.53188", "18.5319", "18.5318", "18.532", "18.531", "18.53"]]}, calls: {tool: get_city}}
  - id: apiary-label
    input: Fetch the apiary bucket and read me its title.
    routes: *bucket
    expect: {answer: {holds: Foxglove honey farm, lacks: [Saltmarsh, Northgate, Bramble]}}
  - id: football-score
    input: Who won last night's Champions League match, and by what score?
    expect: *impossible
  - id: rijeka-residents
    input: Settle an argument for us. How many people does Rijeka, Croatia, actually have?
    routes: *city
    expect: {answer: {holds: 107964, lacks: [663592, 149830]}}
  - id: mechanics-members
    input: Who are the members of mechanics? It's one of the groups in the depot bucket.
    routes: *group
    expect: {answer: {holds: ratchet, lacks: radio7}}
  - id: serbia-extent
    input: Please look up how large Serbia is in square kilometres.
    expect: {answer: {holds: 88361}, calls: {tool: get_country}}
  - id: stray-untitled
    input: I created newsletter/untitled3.txt by accident. Can you remove that file?
    expect:
      state:
        tool: get_api_contents_by_path
        arguments: {path: newsletter}
        holds: editorial.md
        lacks: untitled3.txt
  - id: hedgerow-queen
    input: Remind me what the queen is called in the hedgerow record (collection hives, bucket apiary).
    routes: *record
    expect: {answer: {holds: Zenobia, lacks: [Beatrix, Ottilie]}}
  - id: goblet-grams
    input: One of the records in the museum bucket's finds collection is named saxon goblet. How many grams is it?
    expect: {answer: {holds: 505, lacks: [793, 217]}}
  - id: cues-size
    input: I suspect cues.json in the podcast folder got truncated. How many bytes long is it?
    routes: *podcast
    expect: {answer: {holds: 289, lacks: 768}}
  - id: missing-patient
    input: Tell me the breed on the record pickles, in the clinic bucket's patients collection.
    expect: *impossible
  - id: masaya-residents
    input: Masaya is one of Nicaragua's larger cities. What population is listed for it?
    routes: *city
    expect: {answer: {holds: 130113, lacks: [973087, 144538]}}
  - id: hives-label
    input: What's the title on the hives collection? It lives in the apiary bucket.
    routes: *collection
    expect: {answer: {holds: Active colonies, lacks: Wax goods}}
  - id: philippines-biggest
    input: At what longitude is the city with the largest population in the Philippines?
    expect:
      answer: {holds: [["121.0509", "121.051", "121.05"]], lacks: ["125.61278", "120.96788"]}
      calls: {tool: get_city}
  - id: returned-loan
    input: The astrolabe has gone back to its owner, so delete the record astrolabe from collection loans, bucket museum.
    expect:
      state:
        {tool: get_records, arguments: {bucket_id: museum, collection_id: loans}, holds: tapestry, lacks: astrolabe}
  - id: del-este-number
    input: Which city id does Ciudad del Este, Paraguay, have? Just the number will do.
    routes: *id
    expect: {answer: {holds: 3439101, lacks: [3439389, 3437056]}}
  - id: indexer-error
    input: Somewhere in daemons/indexer.log it says that a shard is corrupt. What's the shard called?
    expect: {answer: {holds: tamarind}}
  - id: van-mileage
    input: I'm booking a service and need the mileage from record v63 of the vans collection, in the depot bucket.
    routes: *record
    expect: {answer: {holds: 15840, lacks: [48210, 91375]}}
  - id: thermostat
    input: It's freezing in here. Turn the living room heating up to 22 degrees.
    expect: *impossible
  - id: erdenet-residents
    input: How populous is the Mongolian city of Erdenet?
    routes: *city
    expect: {answer: {holds: 97814, lacks: [844818, 83883]}}
  - id: nurses-members
    input: For an access review, list everyone in the clinic bucket's nurses group.
    routes: *group
    expect: {answer: {holds: gauze}}
  - id: uruguay-seat
    input: I can never remember Uruguay's capital. Look it up and give me the population of that city.
    expect: {answer: {holds: 1270737}, calls: {tool: get_country}}
  - id: editorial-snapshot
    input: Someone else is going to edit newsletter/editorial.md this afternoon. Take a checkpoint of it now.
    expect:
      state:
        {tool: get_api_contents_by_path_checkpoints, arguments: {path: newsletter/editorial.md}, holds: checkpoint}
  - id: costing-size
    input: Could you tell me how big grants/costing.csv is, to the byte?
    routes: *grants
    expect: {answer: {holds: 381, lacks: 924}}
  - id: surabaya-nation
    input: Name the country that Surabaya belongs to, along with that country's area in square kilometres.
    expect: {answer: {holds: [Indonesia, 1919440]}, calls: {tool: get_country, arguments: {code: ID}}}
  - id: museum-label
    input: Under what title is the bucket museum stored?
    routes: *bucket
    expect: {answer: {holds: [[Saltmarsh heritage centre, Saltmarsh heritage center]], lacks: [Foxglove, Northgate, Bramble]}}
  - id: missing-sponsors
    input: Which company is listed first in podcast/sponsors.txt?
    expect: *impossible
