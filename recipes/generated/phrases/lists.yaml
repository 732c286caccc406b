# Lists whose members have words between them. A deed is its participle, its past tense, its doers, and what it is done to.
deeds: |-
  written ~ wrote ~ {authors|writers} ~ report|libretto|song|textbook|proposal|episode|standard
  founded ~ founded ~ founders ~ school|society|journal|bank|orchestra|colony|charity
  built ~ built ~ builders ~ organ|prototype|chapel|dam|telescope|railway|yacht
  painted ~ painted ~ painters ~ ceiling|mural|altarpiece|scenery|frieze
  directed ~ directed ~ directors ~ film|series|excavation|revival|documentary
  discovered ~ discovered ~ discoverers ~ element|comet|cave|wreck|enzyme|flaw
  invented ~ invented ~ inventors ~ process|engine|cipher|game|instrument|valve
  developed ~ developed ~ developers ~ vaccine|compiler|theory|method|protocol|app
  led ~ led ~ leaders ~ expedition|revolt|inquiry|strike|campaign|workshop
  signed ~ signed ~ signatories ~ treaty|letter|petition|contract|charter
  funded ~ funded ~ {funders|backers} ~ study|voyage|hospital|start-up|restoration
  translated ~ translated ~ translators ~ novel|epic|manual|diary|play
  edited ~ edited ~ editors ~ anthology|dictionary|magazine|volume|atlas
  produced ~ produced ~ producers ~ album|single|musical|podcast|broadcast
  taught ~ taught ~ {teachers|instructors} ~ course|seminar|module|summer school
  reviewed ~ reviewed ~ reviewers ~ paper|patch|budget|application|plan
  organised ~ organised ~ organisers ~ festival|conference|march|exhibition|tournament
  performed ~ performed ~ performers ~ quartet|operation|theme|ballet|anthem
  owned ~ owned ~ owners ~ estate|mill|newspaper|club|island|patent
  planned ~ planned ~ planners ~ garden|raid|suburb|campus|route
  created ~ created ~ creators ~ character|typeface|language|sculpture|recipe
  won ~ won ~ winners ~ prize|medal|scholarship|award
done: >-
  {The|The|This|That} <thing> was {|||first |jointly |largely }<participle> {||||in <year> }by @.|The <thing>{, which dates
  from <year>,|} was <participle> by @.|@ <past> the <thing>{| in <year>}.|The <doers> of the <thing> {were|are} @.|The
  <thing>'s <doers> {were|are} @.|In <year> the <thing> was <participle> by @.|It was @ who <past> the <thing>.
done_alone: >-
  {The|This} <thing> was <participle> {||in <year> }by @.|@ <past> the <thing>{| in <year>}.|In <year> the <thing> was
  <participle> by @.
by_whom: Who <past> the <thing>?|Who <past> the <thing>?|Who <past> the <thing>?|Who was the <thing> <participle> by?|Who {were|are} the <doers> of the <thing>?
doer: <person>|<person>|<person>|<teacher>|<last>
# What one member did or was. Each can be asked after "Who".
shares: >-
  raised the money|had the first idea|kept the accounts|did the drawings|handled the contracts|wrote the opening|checked the
  figures|joined in <year>|left after a year|died in <year>|came from <city>|had trained under <person>|was married to
  <person>|had worked with <person> and <person>|ran the workshop|chose the site|made the models|took charge of the
  tests|looked after the staff|finished the last part|did most of the research|dealt with the press|later moved to
  <country>|supplied the materials|worked out the details|was a pupil of <person>|set the schedule|spoke for the group
trade: "{a|a young|a retired|a local|the} {chemist|lawyer|teacher|surveyor|banker|poet|printer|doctor|mathematician|journalist}"
# `@` is the member. A list keeps to one line, mostly.
people: |-
  @, who <share>,
  @, who <share>,
  @, who <share>,
  @ (who <share>)
  @, <trade>{| from <city>| at <company>},
  @ ({<company>|<country>|<year>–<year>|born <year>|chair|lead|<trade>})
  @ {of|from} {<company>|<city>|the University of <city>}
  the {chemist|lawyer|surveyor|poet|printer|journalist} @
  @, {then aged #19-70|a friend of <person>|formerly of <company>|whose idea it was|the {eldest|youngest} of them},
  @ – {<trade>|who <share>} –
things: |-
  @, which {is the most common|came first|was added in <year>|is new this year|matters most|is rare|is described below},
  @ ({see below|since <year>|rarely|in most cases|see section #2-9|from <month>|about <percent>|the usual case})
  @, {as before|above all|to a lesser degree|where possible|as <person> noted|at least until <year>},
  @ {since <year>|in some cases|from time to time|as of <month>}
between: ", |, |, |; |, with |, together with |, along with |, then | and "
before_last: ", and |, and | and | and |; and |, as well as |, together with |, with |, and {also|later|finally} "
