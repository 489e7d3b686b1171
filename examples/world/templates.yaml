# Model-written templates for the example API; see docs/tuning.md. The names are from GeoNames (CC BY 4.0).
templates:
  - tasks:
      - How many people live in the city of {city}?
      - What is the population of the city {city}?
      - Tell me the population of the city of {city}.
      - How many inhabitants does the city of {city} have?
      - I need the number of residents of the city called {city}.
      - How populous is the city of {city}?
      - Give me the head count for the city {city}.
      - Look up the city {city} and say how many people it has.
    calls:
      - {tool: search_cities, arguments: {name: "{city}"}, take: {id: 0.id}}
      - {tool: get_city, arguments: {id: "{id}"}, take: {population: population}}
    answer: "{city} has {population} people."

  - tasks:
      - Which time zone is {city} in?
      - What is the time zone of {city}?
      - Tell me the timezone for {city}.
      - I am calling someone in {city}. What time zone is that?
      - Give me the time zone that {city} uses.
      - In what timezone does the city of {city} lie?
      - Look up the time zone of the city {city}.
      - What timezone should I set my watch to in {city}?
    calls:
      - {tool: search_cities, arguments: {name: "{city}"}, take: {id: 0.id}}
      - {tool: get_city, arguments: {id: "{id}"}, take: {timezone: timezone}}
    answer: "{city} is in the time zone {timezone}."

  - tasks:
      - What is the capital of {country}?
      - Which city is the capital of {country}?
      - Name the capital city of {country}.
      - Tell me the capital of {country}, please.
      - I forgot the capital of {country}. What is it?
      - Look up the capital for the country {country}.
      - What does {country} have as its capital?
      - Give me {country}'s capital.
    calls:
      - {tool: search_countries, arguments: {name: "{country}"}, take: {found: 0.code}}
      - {tool: get_country, arguments: {code: "{found}"}, take: {capital: capital}}
    answer: "The capital of {country} is {capital}."

  - tasks:
      - What is the area of {country}?
      - How large is {country} in square kilometres?
      - Tell me the land area of {country}.
      - How many square kilometres does {country} cover?
      - Give me the size of {country} in km2.
      - Look up the area of the country {country}.
      - What area does {country} take up?
      - I need {country}'s total area.
    calls:
      - {tool: search_countries, arguments: {name: "{country}"}, take: {found: 0.code}}
      - {tool: get_country, arguments: {code: "{found}"}, take: {area_km2: area_km2}}
    answer: "{country} covers {area_km2} square kilometres."

  - tasks:
      - What is the country code of {country}?
      - Give me the two-letter code for {country}.
      - Which ISO code does {country} have?
      - Look up the ISO code of {country}.
      - Tell me the code that stands for {country}.
      - I need the two-letter ISO code of {country}.
      - By what code is {country} known?
      - Find {country}'s country code.
    calls:
      - {tool: search_countries, arguments: {name: "{country}"}, take: {found: 0.code}}
    answer: "The code of {country} is {found}."

  - tasks:
      - What is the id of the city {city}?
      - Find the id of {city}.
      - Which id does the city of {city} have?
      - Look up the city id for {city}.
      - Give me {city}'s id.
      - Tell me the id under which {city} is listed.
      - I need the id number of the city of {city}.
      - Search for {city} and report its id.
    calls:
      - {tool: search_cities, arguments: {name: "{city}"}, take: {id: 0.id}}
    answer: "The id of {city} is {id}."

  - tasks:
      - Which currency does the country with the code {code} use?
      - What is the currency of the country {code}?
      - Tell me the currency for the country code {code}.
      - What money is used in the country coded {code}?
      - Give me the currency of {code}.
      - Look up the country {code} and name its currency.
      - In which currency do people pay in {code}?
      - I need the currency used in country {code}.
    calls:
      - {tool: get_country, arguments: {code: "{code}"}, take: {currency: currency}}
    answer: "The currency of {code} is the {currency}."

  - tasks:
      - What is the largest city in the country with the code {code}?
      - Which is the biggest city of the country {code}?
      - Name the largest city for the country code {code}.
      - Tell me the most populous city in {code}.
      - Give me the biggest city in the country coded {code}.
      - Look up the largest city of {code}.
      - In {code}, which city is the largest?
      - I need the top city by size in country {code}.
    calls:
      - {tool: list_largest_cities, arguments: {code: "{code}"}, take: {name: 0.name}}
    answer: "The largest city in {code} is {name}."

pools:
  city: [
    Abeokuta, Abobo, Abuja, Agra, Ahvaz, Akashi, Akure, Alimosho, Altona, Ambarnath, Ambato, Americana,
    Amravati, Anaheim, Anantapur, Anchorage, Arapiraca, Baguio, Baltimore, Bamako, Bamenda, Bekasi,
    Belgrade, Benghazi, Benoni, Berbera, Bhatara, Birkenhead, Bratislava, Bremen, Brooklyn, Bryansk,
    Bucaramanga, Budapest, Budta, Bukavu, Bukhara, Bursa, Cairo, Calabar, Caloocan, Camama, Camayenne,
    Cangzhou, Canoas, Caucaia, Changchun, Chifeng, Chiniot, Chitungwiza, Cholula, Cilacap, Cileungsir,
    Cixi, Coimbatore, Conakry, Cotonou, Cuttack, Davao, Delhi, Desna, Detroit, Dhule, Djibouti,
    Emalahleni, Enshi, Enugu, Esenyurt, Faridabad, Franca, Fukuoka, Gagnoa, Geita, Genoa, Guankou,
    Gujrat, Gwangmyeong, Hakodate, Hamamatsu, Harare, Hargeysa, Hengshui, Hermosillo, Hezhou, Himeji,
    Hiroshima, Hisar, Huainan, Huizhou, Ibb, Ichinomiya, Incheon, Istaravshan, Jessore, Jiamusi,
    Jiangyin, Jiaxing, Jiyuan, Kadapa, Kaliningrad, Kaluga, Karamay, Karbala, Kenitra, Khartoum, Kimhae,
    Kollam, Kukatpally, Kurashiki, Kursk, Kurume, Lhoka, Linqu, Liuzhou, Lusaka, Lviv, Maheshtala,
    Mahilyow, Malang, Malatya, Manado, Mannheim, Marseille, Meads, Mexicali, Mingora, Muar, Mukalla,
    Murmansk, Mwene, Nanchong, Nice, Ningbo, Ningde, Novokuznetsk, Omaha, Ordos, Orenburg, Oslo, Owo,
    Palangkaraya, Palu, Parakou, Pavlodar, Perm, Pingdingshan, Plovdiv, Pohang, Pokhara, Polokwane,
    Poltava, Prague, Probolinggo, Pucallpa, Puchong, Pune, Purnia, Pyeongtaek, Qujing, Randburg, Rizhao,
    Rohtak, Rugao, Russeifa, Saddiqabad, Saltivka, Sapele, Sari, Saskatoon, Seattle, Sekondi, Seoul,
    Serekunda, Setagaya, Shanghai, Shangluo, Shaoyang, Sheffield, Shinagawa, Shiqi, Sholapur, Singa,
    Skopje, Soacha, Sochi, Southampton, Stavropol, Sukkur, Sulaymaniyah, Sumbawanga, Sumida, Suqian,
    Surakarta, Surrey, Syktyvkar, Tampere, Tanga, Tangier, Tangshan, Tanzhou, Taraz, Tashkent,
    Thoothukudi, Thuqbah, Tlalnepantla, Tlaquepaque, Tonghua, Toshima, Trabzon, Turpan, Tuxtla, Vellore,
    Verona, Wafangdian, Winejok, Winnipeg, Wolverhampton, Wuhan, Wuppertal, Wuzhong, Xiangyang,
    Xianning, Xianyang, Xilinhot, Xinyu, Xinyuan, Yamato, Yancheng, Yangpu, Yanji, Yao, Yei,
    Yekaterinburg, Yola, Yueyang, Yuncheng, Zhangjiagang, Zhanjiang, Zhumadian, Zoucheng
  ]
  country: [
    Afghanistan, Albania, Algeria, Angola, Argentina, Armenia, Australia, Austria, Azerbaijan, Bahrain,
    Bangladesh, Belarus, Belgium, Belize, Benin, Bhutan, Bolivia, Botswana, Brazil, Brunei, Bulgaria,
    Burkina Faso, Burundi, Cabo Verde, Cambodia, Cameroon, Canada, Chad, Chile, China, Colombia,
    Comoros, Costa Rica, Croatia, Cuba, Cyprus, Czechia, Denmark, Djibouti, Ecuador, Egypt, El Salvador,
    Eritrea, Estonia, Eswatini, Ethiopia, Fiji, Finland, France, Gabon, Gambia, Georgia, Germany, Ghana,
    Greece, Guadeloupe, Guatemala, Guinea, Guinea-Bissau, Guyana, Haiti, Honduras, Hong Kong, Hungary,
    Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel, Italy, Ivory Coast, Japan, Jordan,
    Kazakhstan, Kenya, Kuwait, Kyrgyzstan, Laos, Latvia, Lebanon, Lesotho, Liberia, Libya, Lithuania,
    Luxembourg, Macao, Madagascar, Malawi, Malaysia, Maldives, Mali, Malta, Martinique, Mauritania,
    Mauritius, Mexico, Moldova, Mongolia, Montenegro, Morocco, Mozambique, Myanmar, Namibia, Nepal,
    New Zealand, Nicaragua, Niger, Nigeria, North Korea, North Macedonia, Norway, Oman, Pakistan,
    Panama, Paraguay, Peru, Philippines, Poland, Portugal, Qatar, Reunion, Romania, Russia, Rwanda,
    Saudi Arabia, Senegal, Serbia, Sierra Leone, Singapore, Slovakia, Slovenia, Solomon Islands,
    Somalia, South Africa, South Korea, South Sudan, Spain, Sri Lanka, Sudan, Suriname, Sweden,
    Switzerland, Syria, Taiwan, Tajikistan, Tanzania, Thailand, The Netherlands, Timor Leste, Togo,
    Tunisia, Turkey, Turkmenistan, Uganda, Ukraine, United Kingdom, United States, Uruguay, Uzbekistan,
    Venezuela, Vietnam, Yemen, Zambia, Zimbabwe
  ]
  code: [
    AF, AL, DZ, AO, AR, AM, AU, AT, AZ, BH, BD, BY, BE, BZ, BJ, BT, BO, BW, BR, BN, BG, BF, BI, CV, KH,
    CM, CA, TD, CL, CN, CO, KM, CR, HR, CU, CY, CZ, DK, DJ, EC, EG, SV, ER, EE, SZ, ET, FJ, FI, FR, GA,
    GM, GE, DE, GH, GR, GP, GT, GN, GW, GY, HT, HN, HK, HU, IS, IN, ID, IR, IQ, IE, IL, IT, CI, JP, JO,
    KZ, KE, KW, KG, LA, LV, LB, LS, LR, LY, LT, LU, MO, MG, MW, MY, MV, ML, MT, MQ, MR, MU, MX, MD, MN,
    ME, MA, MZ, MM, NA, NP, NZ, NI, NE, NG, KP, MK, NO, OM, PK, PA, PY, PE, PH, PL, PT, QA, RE, RO, RU,
    RW, SA, SN, RS, SL, SG, SK, SI, SB, SO, ZA, KR, SS, ES, LK, SD, SR, SE, CH, SY, TW, TJ, TZ, TH, NL,
    TL, TG, TN, TR, TM, UG, UA, GB, US, UY, UZ, VE, VN, YE, ZM, ZW
  ]
