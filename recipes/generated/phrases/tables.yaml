# How to ask about a table.
cell: >-
  What {is|was} the <column> {of|for} <key>?|What <column> {is listed for|does the table give for} <key>?|<key>
  <column>|<column> {of|for} <key>?|{Tell me|Give me|I need} the <column> {of|for} <key>|For <key>, what {is|was} the
  <column>?|What {is|was} <key>'s <column>?
count: How many <column> {did <key> have|does <key> have|are listed for <key>|did <key> get}?
row: >-
  {Which|What} <subject> {has|had} {a|the} <column> of <value>?|Which <subject> is listed with <value> as {its|the}
  <column>?|Name the <subject> with <column> <value>|The <column> was <value> for which <subject>?
rows: >-
  {Which|What} <subject>s {have|had} {a|the} <column> of <value>?|{List|Name} {all the|the} <subject>s whose
  <column> is <value>|Which <subject>s are listed with <value> as their <column>?
check: "{Is|Was} the <column> {of|for} <key> <value>?|{Does|Did} <key> have {a|the} <column> of <value>?"
# Wording that does not name the column, by a pattern for its header.
columns:
  year: When was <key>?|What year was <key>?|<key> was in what year?
  date: When {is|was} <key>?|On what {day|date} {is|was} <key>?
  released|opened|founded|built: When was <key> <column>?|In what year was <key> <column>?
  venue|location|city|place|town|site: Where {is|was} <key>?|In what <column> {is|was} <key>?
  country|nation|nationality: "{What|Which} country is <key> from?|Where is <key> from?"
  team|club: "{Which|What} team {was <key> with|did <key> play for}?|Who did <key> {play for|represent}?"
  position|pos\.?: What position {is|was} <key>{| in}?
  rank|ranking: Where did <key> {rank|finish|place}?|How was <key> ranked?
  time|length|duration: How long {is|was} <key>?|What <column> {is given for|did they record for} <key>?
  population: How many people live in <key>?|How many inhabitants does <key> have?
  attendance: How many {people|fans} attended {for|at} <key>?|How big was the crowd for <key>?
  capacity: How many {people |}can <key> hold?
  director|directed by: Who directed <key>?
  writer|writer\(s\)|written by|author: Who wrote <key>?
  artist|performer|singer: Who {performed|sang|recorded} <key>?
  role|character: Who did they play in <key>?|What part was played in <key>?
  opponents?: Who did they {play|face} {in|on|at} <key>?
  winner|champion: Who won {in |}<key>?
  party: Which party {did <key> belong to|is <key> in}?
  college|school: Where did <key> {study|go to school}?
  height: How {tall|high} is <key>?
  weight: How {heavy is <key>|much does <key> weigh}?
  result|score|outcome: How did <key> {end|turn out}?|What was the {outcome|result} {of|for} <key>?
absent: budget|nickname|founder|elevation|sponsor|salary|birthplace|referee|price|motto|architect|postcode|publisher|weight|capacity
figure: >-
  What {was|were|is} the <row> {in|for} <when>?|How much {was|were} {the |}<row> in <when>?|<row> <when>|In <when>,
  what {was|were} the <row>?|What {did they report|is reported|was recorded} {as|for} <row> in <when>?|What was the
  {amount|value|figure} {of|for} <row> in <when>?|{Give me|Find|Show} the <when> <row>
figures: >-
  What {was|were} the <row> in <when> and <other>{| respectively}?|What are the respective {values|amounts} of <row> in
  <when> and <other>?|<row> for <when> and <other>
members: "{What|Which} items are listed under <group>?|What {are the components of|makes up|is included in} <group>?"
# Answers of several cells.
matching: >-
  {Which|What} {<subject>s|<subject>s|ones|} {have|had|are listed with|come with} <value> {as <column>|as their
  <column>|<column>}?|{Which|What} {<subject>s|<subject>s|ones|} {are|were} {in|from|with|for|under|at} <value>?|{Which|What}
  {are|were} the <value> <subject>s?|{Which|What} <subject>s {have|had} {a|the} <column> of <value>?|{List|Name} {all the|the}
  <subject>s {with|whose <column> is} <value>|Who {is|are|was|were} {in|from|with|listed under} <value>?
of_both: >-
  What {are|were} the <column>{s|} {of|for} <key> and <other>{|| respectively}?|What {is|was} the <column> {of|for} <key> and
  <other>{|, respectively}?|<column> {of|for} {both |}<key> and <other>
across_years: >-
  What {was|were|is} the <row> {in|for|for the years} <when>{|, respectively| respectively}?|What are the respective
  {values of |amounts of |}<row> in <when>?|How much was <row> in <when>{| respectively}?
two_rows: >-
  What {was|were|are} the <row> and <other> in <when>{| respectively}?|What are the respective {values|amounts} of <row> and
  <other> in <when>?|In <when>, how much were <row> and <other>{|, respectively}?
components: >-
  What {are|were} the {components|items|types|categories|line items} {of|under|in|listed under|that make up} <group>{|| in the
  table}?|What {financial items |items |}does <group> {consist of|comprise|include}?|What {is|was} {included|listed} {in|under}
  <group>?|{Which|What} {components|items} {are|were} {considered|counted|factored in} {when calculating|in the calculation of} <group>?
# Made-up tables. A column is an `upper` header, and a `lower` one beneath it. Each measure has its kind of value.
subjects:
  - title: "{Hospital activity|Patient statistics}"
    groups: {Inpatients: Admissions|Average stay|Bed days|Readmissions, Outpatients: Visits|Missed appointments|Referrals|Procedures, Emergency: Visits|Admissions|Transfers|Ambulance arrivals}
    upper: "{North|South|Central|Riverside} {Hospital|Clinic}"
    lower: "#2012-2024"
    value: "#1-90,#100-999|#100-999"
  - title: "{Consolidated results|Selected financial data} ({in millions|in thousands|unaudited})"
    groups: {Revenue: Products|Services|Licensing|Subscriptions|Other, Expenses: Salaries and benefits|Rent|Depreciation|Marketing|Research|Other, Cash flow: Operating activities|Investing activities|Financing activities}
    upper: "{First|Second|Third|Fourth} quarter"
    lower: "#2010-2024"
    value: "{$|$ ||}{#1-40,#100-999|#10-999}|(#10-999)"
  - title: "{Energy and emissions|Environmental performance}"
    groups: {Electricity: Generated|Purchased|Sold|Lost in transmission, Water: Withdrawn|Recycled|Discharged|Purchased, Waste: Recycled|Landfilled|Composted|Incinerated}
    upper: Europe|Asia|Americas|Africa|Oceania
    lower: "#2015-2025"
    value: "#10-999.#0-9"
  - title: "{Enrolment|Student numbers} by faculty"
    groups: {Undergraduate: Arts|Engineering|Medicine|Law|Science|Business, Postgraduate: Arts|Engineering|Medicine|Law|Education}
    upper: "{Fall|Spring} #2016-2024"
    lower: Full-time|Part-time|Online|Exchange
    value: "#20-999|#1-6,#100-999"
  - title: "{Balance sheet|Financial position}"
    groups: {Current assets: Cash|Receivables|Inventory|Prepaid expenses|Total, Fixed assets: Land|Buildings|Equipment|Goodwill|Total, Liabilities: Payables|Long-term debt|Leases|Deferred tax|Total}
    upper: Group|Parent company|Subsidiaries|Joint ventures
    lower: "#2008-2024"
    value: "{$|€|}#1-99,#100-999"
  - title: "{Postage|Parcel} rates"
    groups: {Letters: Standard|Large|Registered|Signed for, Parcels: Small|Medium|Large|Oversize|Registered}
    upper: Domestic|Europe|Overseas|Islands
    lower: Economy|Priority|Express|Same day
    value: "{$|£}#1-60.#10-99"
  - title: "{Workforce|Headcount} report"
    groups: {Permanent staff: Engineers|Sales|Drivers|Managers|Clerks, Temporary staff: Drivers|Packers|Clerks|Cleaners}
    upper: <city>
    lower: "#2014-2025"
    value: "#5-999"
  - title: "{Harvest|Crop production} (tonnes)"
    groups: {Cereals: Wheat|Barley|Oats|Maize|Rye, Fruit: Apples|Pears|Plums|Grapes, Vegetables: Onions|Carrots|Cabbage|Peas}
    upper: <country>
    lower: "#1995-2023"
    value: "#1-400,#100-999"
  - title: "{Survey results|Customer satisfaction}"
    groups: {Stores: Cleanliness|Waiting time|Staff|Choice, Website: Speed|Search|Choice|Checkout, Delivery: Speed|Packaging|Staff}
    upper: "#2017-2025"
    lower: Women|Men|Under 30s|Over 60s
    value: "#20-98{%|.#1-9%}"
  - title: "{Freight|Port} operating statistics"
    groups: {Rail: Tonnes carried|Revenue per tonne|Fuel consumed|Average distance|Utilisation, Road: Tonnes carried|Vehicles in service|Fuel consumed|Average distance, Sea: Containers handled|Vessel calls|Utilisation}
    upper: "{Three|Six|Nine|Twelve} months"
    lower: "#2011-2024"
    value: "#10-99.#10-99|#1-80,#100-999"
  - title: Nutrition information
    groups: {Nutrients: Fat|Sugars|Fibre|Protein|Salt, Minerals: Calcium|Iron|Zinc|Potassium}
    upper: Original|Light|Chocolate|Honey|Berry
    lower: Small pack|Regular pack|Family pack
    value: "#1-60.#0-9 {g|mg}"
  - title: "{Benchmark results|Measured performance}"
    groups: {Reads: Median latency|Peak latency|Throughput|Errors, Writes: Median latency|Peak latency|Throughput|Retries}
    upper: "Version #2-9"
    lower: Laptop|Server|Cluster|Container
    value: "#2-950{|.#1-9}"
# Made-up tables of records: the first column names the row.
records:
  - title: "{Course|Weekly} schedule"
    columns: {Topic: Sampling|Ethics|Regression|Memory|Trade|Genetics|Networks|Revision|Climate|Language, Week: "#1-15", Date: "<month> #1-28", Reading: "Chapter #1-22", Due: "{Quiz|Essay|Lab} #1-5"}
  - title: "{Grading|Assessment}"
    columns: {Component: Homework|Quizzes|Midterm|Final exam|Project|Participation|Labs|Essay, Weight: "#1-3{0|5}%", Points: "#2-30{0|5}", Date: <day>}
  - title: "{Staff directory|Contacts}"
    columns: {Name: <person>, Department: Finance|Sales|Legal|Support, Office: <room>, Phone: <phone>, Email: <email>}
  - title: "{Plans|Pricing}"
    columns: {Plan: Free|Basic|Plus|Team|Studio|Business|Enterprise|Campus, Price: <fee>, Seats: "#1-200", Storage: <size>, Support: Email|Chat|Phone|Forum}
  - title: "{Parameters|Settings}"
    columns: {Parameter: "{max|min|batch|cache|pool}_{size|age|count|depth}", Type: integer|float|string, Default: "#1-512", Since: <version>}
  - title: "{Stock list|Catalogue}"
    columns: {Product: "<coined> {lamp|chair|desk|shelf}", Code: <code>, Colour: <colour>, Price: <price>, Warehouse: North|South|Central}
  - title: "{Branches|Our offices}"
    columns: {Branch: <town>, Manager: <person>, Region: East|West|Coast|Highlands, Opened: <year>, Hours: <hours>}
  - title: "{Programme|Sessions}"
    columns: {Session: "{Opening|Design|Funding|Safety|Careers|Research} {talk|panel|workshop}", Speaker: <person>, Day: Thursday|Friday|Saturday, Time: <morning>, Room: <room>}
