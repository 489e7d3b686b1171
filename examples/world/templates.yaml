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
      - What is the capital of {country.name}?
      - Which city is the capital of {country.name}?
      - Name the capital city of {country.name}.
      - Tell me the capital of {country.name}, please.
      - I forgot the capital of {country.name}. What is it?
      - Look up the capital for the country {country.name}.
      - What does {country.name} have as its capital?
      - Give me {country.name}'s capital.
    calls:
      - {tool: search_countries, arguments: {name: "{country.name}"}, take: {found: 0.code}}
      - {tool: get_country, arguments: {code: "{found}"}, take: {capital: capital}}
    answer: "The capital of {country.name} is {capital}."

  - tasks:
      - What is the area of {country.name}?
      - How large is {country.name} in square kilometres?
      - Tell me the land area of {country.name}.
      - How many square kilometres does {country.name} cover?
      - Give me the size of {country.name} in km2.
      - Look up the area of the country {country.name}.
      - What area does {country.name} take up?
      - I need {country.name}'s total area.
    calls:
      - {tool: search_countries, arguments: {name: "{country.name}"}, take: {found: 0.code}}
      - {tool: get_country, arguments: {code: "{found}"}, take: {area_km2: area_km2}}
    answer: "{country.name} covers {area_km2} square kilometres."

  - tasks:
      - What is the country code of {country.name}?
      - Give me the two-letter code for {country.name}.
      - Which ISO code does {country.name} have?
      - Look up the ISO code of {country.name}.
      - Tell me the code that stands for {country.name}.
      - I need the two-letter ISO code of {country.name}.
      - By what code is {country.name} known?
      - Find {country.name}'s country code.
    calls:
      - {tool: search_countries, arguments: {name: "{country.name}"}, take: {found: 0.code}}
    answer: "The code of {country.name} is {found}."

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
      - Which currency does the country with the code {country.code} use?
      - What is the currency of the country {country.code}?
      - Tell me the currency for the country code {country.code}.
      - What money is used in the country coded {country.code}?
      - Give me the currency of {country.code}.
      - Look up the country {country.code} and name its currency.
      - In which currency do people pay in {country.code}?
      - I need the currency used in country {country.code}.
    calls:
      - {tool: get_country, arguments: {code: "{country.code}"}, take: {currency: currency}}
    answer: "The currency of {country.code} is the {currency}."

  - tasks:
      - What is the largest city in the country with the code {country.code}?
      - Which is the biggest city of the country {country.code}?
      - Name the largest city for the country code {country.code}.
      - Tell me the most populous city in {country.code}.
      - Give me the biggest city in the country coded {country.code}.
      - Look up the largest city of {country.code}.
      - In {country.code}, which city is the largest?
      - I need the top city by size in country {country.code}.
    calls:
      - {tool: list_largest_cities, arguments: {code: "{country.code}"}, take: {name: 0.name}}
    answer: "The largest city in {country.code} is {name}."

pools:
  city: [
    Abeokuta, Abobo, Abuja, Agra, Ahvaz, Akashi, Akure, Alimosho, Altona, Ambarnath, Ambato, Americana,
    Amravati, Anaheim, Anantapur, Anchorage, Arapiraca, Baguio, Baltimore, Bamako, Bamenda, Bekasi,
    Belgrade, Benghazi, Benoni, Berbera, Bhatara, Birkenhead, Bratislava, Bremen, Brooklyn, Bryansk,
    Bucaramanga, Budapest, Budta, Bukavu, Bukhara, Bursa, Cairo, Calabar, Caloocan, Camama, Camayenne,
    Cangzhou, Canoas, Caucaia, Changchun, Chifeng, Chiniot, Chitungwiza, Cholula, Cilacap, Cileungsir,
    Cixi, Coimbatore, Conakry, Cotonou, Cuttack, Davao, Delhi, Desna, Detroit, Dhule, Emalahleni, Enshi,
    Enugu, Esenyurt, Faridabad, Franca, Fukuoka, Gagnoa, Geita, Genoa, Guankou, Gujrat, Gwangmyeong,
    Hakodate, Hamamatsu, Harare, Hargeysa, Hengshui, Hermosillo, Hezhou, Himeji, Hiroshima, Hisar,
    Huainan, Huizhou, Ibb, Ichinomiya, Incheon, Istaravshan, Jessore, Jiamusi, Jiangyin, Jiaxing,
    Jiyuan, Kadapa, Kaliningrad, Kaluga, Karamay, Karbala, Kenitra, Khartoum, Kimhae, Kollam,
    Kukatpally, Kurashiki, Kursk, Kurume, Lhoka, Linqu, Liuzhou, Lusaka, Lviv, Maheshtala, Mahilyow,
    Malang, Malatya, Manado, Mannheim, Marseille, Meads, Mexicali, Mingora, Muar, Mukalla, Murmansk,
    Mwene, Nanchong, Nice, Ningbo, Ningde, Novokuznetsk, Omaha, Ordos, Orenburg, Oslo, Owo,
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
  # One pool, so that a country is held out under its name and its code alike.
  country: [
    {name: Afghanistan, code: AF}, {name: Albania, code: AL}, {name: Algeria, code: DZ},
    {name: Angola, code: AO}, {name: Argentina, code: AR}, {name: Armenia, code: AM},
    {name: Australia, code: AU}, {name: Austria, code: AT}, {name: Azerbaijan, code: AZ},
    {name: Bahrain, code: BH}, {name: Bangladesh, code: BD}, {name: Belarus, code: BY},
    {name: Belgium, code: BE}, {name: Belize, code: BZ}, {name: Benin, code: BJ},
    {name: Bhutan, code: BT}, {name: Bolivia, code: BO}, {name: Botswana, code: BW},
    {name: Brazil, code: BR}, {name: Brunei, code: BN}, {name: Bulgaria, code: BG},
    {name: Burkina Faso, code: BF}, {name: Burundi, code: BI}, {name: Cabo Verde, code: CV},
    {name: Cambodia, code: KH}, {name: Cameroon, code: CM}, {name: Canada, code: CA},
    {name: Chad, code: TD}, {name: Chile, code: CL}, {name: China, code: CN},
    {name: Colombia, code: CO}, {name: Comoros, code: KM}, {name: Costa Rica, code: CR},
    {name: Croatia, code: HR}, {name: Cuba, code: CU}, {name: Cyprus, code: CY},
    {name: Czechia, code: CZ}, {name: Denmark, code: DK}, {name: Djibouti, code: DJ},
    {name: Ecuador, code: EC}, {name: Egypt, code: EG}, {name: El Salvador, code: SV},
    {name: Eritrea, code: ER}, {name: Estonia, code: EE}, {name: Eswatini, code: SZ},
    {name: Ethiopia, code: ET}, {name: Fiji, code: FJ}, {name: Finland, code: FI},
    {name: France, code: FR}, {name: Gabon, code: GA}, {name: Gambia, code: GM},
    {name: Georgia, code: GE}, {name: Germany, code: DE}, {name: Ghana, code: GH},
    {name: Greece, code: GR}, {name: Guadeloupe, code: GP}, {name: Guatemala, code: GT},
    {name: Guinea, code: GN}, {name: Guinea-Bissau, code: GW}, {name: Guyana, code: GY},
    {name: Haiti, code: HT}, {name: Honduras, code: HN}, {name: Hong Kong, code: HK},
    {name: Hungary, code: HU}, {name: Iceland, code: IS}, {name: India, code: IN},
    {name: Indonesia, code: ID}, {name: Iran, code: IR}, {name: Iraq, code: IQ},
    {name: Ireland, code: IE}, {name: Israel, code: IL}, {name: Italy, code: IT},
    {name: Ivory Coast, code: CI}, {name: Japan, code: JP}, {name: Jordan, code: JO},
    {name: Kazakhstan, code: KZ}, {name: Kenya, code: KE}, {name: Kuwait, code: KW},
    {name: Kyrgyzstan, code: KG}, {name: Laos, code: LA}, {name: Latvia, code: LV},
    {name: Lebanon, code: LB}, {name: Lesotho, code: LS}, {name: Liberia, code: LR},
    {name: Libya, code: LY}, {name: Lithuania, code: LT}, {name: Luxembourg, code: LU},
    {name: Macao, code: MO}, {name: Madagascar, code: MG}, {name: Malawi, code: MW},
    {name: Malaysia, code: MY}, {name: Maldives, code: MV}, {name: Mali, code: ML},
    {name: Malta, code: MT}, {name: Martinique, code: MQ}, {name: Mauritania, code: MR},
    {name: Mauritius, code: MU}, {name: Mexico, code: MX}, {name: Moldova, code: MD},
    {name: Mongolia, code: MN}, {name: Montenegro, code: ME}, {name: Morocco, code: MA},
    {name: Mozambique, code: MZ}, {name: Myanmar, code: MM}, {name: Namibia, code: NA},
    {name: Nepal, code: NP}, {name: New Zealand, code: NZ}, {name: Nicaragua, code: NI},
    {name: Niger, code: NE}, {name: Nigeria, code: NG}, {name: North Korea, code: KP},
    {name: North Macedonia, code: MK}, {name: Norway, code: NO}, {name: Oman, code: OM},
    {name: Pakistan, code: PK}, {name: Panama, code: PA}, {name: Paraguay, code: PY},
    {name: Peru, code: PE}, {name: Philippines, code: PH}, {name: Poland, code: PL},
    {name: Portugal, code: PT}, {name: Qatar, code: QA}, {name: Reunion, code: RE},
    {name: Romania, code: RO}, {name: Russia, code: RU}, {name: Rwanda, code: RW},
    {name: Saudi Arabia, code: SA}, {name: Senegal, code: SN}, {name: Serbia, code: RS},
    {name: Sierra Leone, code: SL}, {name: Singapore, code: SG}, {name: Slovakia, code: SK},
    {name: Slovenia, code: SI}, {name: Solomon Islands, code: SB}, {name: Somalia, code: SO},
    {name: South Africa, code: ZA}, {name: South Korea, code: KR}, {name: South Sudan, code: SS},
    {name: Spain, code: ES}, {name: Sri Lanka, code: LK}, {name: Sudan, code: SD},
    {name: Suriname, code: SR}, {name: Sweden, code: SE}, {name: Switzerland, code: CH},
    {name: Syria, code: SY}, {name: Taiwan, code: TW}, {name: Tajikistan, code: TJ},
    {name: Tanzania, code: TZ}, {name: Thailand, code: TH}, {name: The Netherlands, code: NL},
    {name: Timor Leste, code: TL}, {name: Togo, code: TG}, {name: Tunisia, code: TN},
    {name: Turkey, code: TR}, {name: Turkmenistan, code: TM}, {name: Uganda, code: UG},
    {name: Ukraine, code: UA}, {name: United Kingdom, code: GB}, {name: United States, code: US},
    {name: Uruguay, code: UY}, {name: Uzbekistan, code: UZ}, {name: Venezuela, code: VE},
    {name: Vietnam, code: VN}, {name: Yemen, code: YE}, {name: Zambia, code: ZM},
    {name: Zimbabwe, code: ZW}
  ]
