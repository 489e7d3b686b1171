"""Everyday English, and the words that APIs use for the same things."""

STOP_WORDS = """
    a about after again all also am an and any are around as at be been before being both but by came can
    come could d did do does done each either else for from get give go got had has have he her here him his
    how i if in into is it its just know let like list ll look m make many me more most much my need no not
    now of on one ones only or other our out over please re s say see she should show so some t tell than
    that the their them then there these they this those to too up us use ve very want was we were what whats
    when where which who whom whose why will with would you your
"""

RELATED = """
    when date day time year ago long: date time created published timestamp
    start begin began open create made found born join launch old premiere since age: created start first
    premiere debut launch release publish air came: release published first date
    born birthday age old: birth birthday dob age
    die died dead death: death deathday
    end finish close complete resolve stop expire done: closed end finished completed resolved expires last
    due deadline expire valid: due deadline expires expiry until
    change edit modify update activity active touch recent latest last: updated modified pushed last edited
    who whom whose person people: user author owner creator login name actor assignee username sender
    wrote write written made create open file submit post report sent: author user creator sender reporter
    own belong maintain: owner organization
    where place locate live based: location address city country place region origin
    coordinates position gps: lat latitude lon lng longitude
    website site webpage homepage blog: homepage website blog site web
    link url address fetch download visit endpoint page: url href link uri html
    picture photo image icon logo avatar artwork cover: image avatar photo thumbnail poster icon logo picture
    contact mail email reach call phone: email phone mobile tel
    id identifier number: id uuid key number
    hash checksum digest commit revision: sha hash digest checksum md5
    call name title: name title label
    about describe summary purpose plot explain story mean: description summary overview body bio abstract
    say said wrote text note: body message text content comment
    big large small size space huge tiny storage: size bytes length area
    heavy weigh light: weight mass
    tall high short: height elevation altitude
    long short length last minutes hours: duration runtime length elapsed
    far near close away: distance
    fast slow quick: speed duration latency
    hot cold warm cool degrees: temperature temp
    rain snow wet: precipitation rain
    cost price cheap expensive pay paid spend spent charge worth money: price cost amount total fee budget
    earn gross income sale profit money: revenue income sales gross earnings
    stock available left remain: quantity stock inventory available remaining balance
    rate score good best worst review acclaim: rating score vote average stars grade
    popular famous trend like favorite favourite: popularity likes stars followers views favorites
    people inhabitants populous resident: population count
    fan follow subscribe watch: followers subscribers watchers
    discuss reply comment talk: comments replies
    number total altogether overall: total count num
    status state open close pass fail succeed success outcome result: status state conclusion result outcome
    why reason cause wrong fail problem: reason error message cause detail
    kind type sort category genre class topic tag: type kind category genres class tags topics labels
    original upstream source fork derive: parent source origin original upstream
    add insert: additions added insertions
    remove delete: deletions removed deleted
    private public visible hide secret: private visibility public hidden
    allow permit access right: permissions role scope access
    licence license: license licence spdx
    version release: version tag release
    language written speak spoken: language lang locale
    company employer work firm studio business: company companies organization employer
    job role play occupation: job role character department position
    country nation nationality: country countries nationality origin
    file folder: filename path file
    postcode zip postal: zip postal postcode
    next more continue: next cursor
"""
"""On each line, words of a question and then words of the fields that may answer it."""

NAMES = {
    "full_name": 1.1,
    **dict.fromkeys(("name", "title", "headline", "display_name"), 1.0),
    **dict.fromkeys(("label", "subject", "filename", "login", "username", "symbol", "key"), 0.8),
    **dict.fromkeys(("message", "summary", "path", "slug", "text", "email", "description", "ref"), 0.55),
}
"""How well a field so called tells a person which record this is."""

IDS = frozenset({"id", "uuid", "guid", "uid", "key", "number", "sha", "sku", "code"})
PAGING = frozenset({"next", "cursor", "continuation", "continue", "marker", "after", "more", "offset"})
SUMMARY = frozenset({"total", "count", "page", "error", "errors", "message"})
