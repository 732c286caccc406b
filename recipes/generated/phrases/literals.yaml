# Addresses, paths and codes in the middle of a sentence. A line is a statement, its value and a question.
lines: |-
  {The|Our} <paper> {is published|can be read|is kept|is available} {at|on} @ ~ <link> ~ Where {is|can I find|can I read} the <paper>?
  {Register|Apply|Book} {at|through|online at} @ ~ <link> ~ {Where|How} do I {register|apply|book}?
  {Get|Fetch|You can get} the {installer|driver|update} from @ ~ <link> ~ Where {do|can} I {get|download} it?
  The {API|service|dashboard} {listens on|is served from|runs at} @ ~ <link> ~ What is {its|the} {URL|address|endpoint}?
  {Report|File|Raise} {bugs|faults|problems} {at|on|via} @ ~ <link>|<email> ~ Where {do|should} I report a {bug|problem}?
  {Send|Email|Forward} {invoices|receipts|your claim} to @ ~ <email> ~ {Where|To what address} {do|should} I send {invoices|my claim|receipts}?
  {Write to|Contact|You can reach} the {press office|registrar|landlord} at @ ~ <email> ~ What is {their|the} {email|email address}?
  {Call|Ring|Phone} {us|the desk|support} {on|at} @ ~ <phone> ~ What {number do I call|is the phone number}?
  {Logs|Reports|Backups} are {written to|stored in|saved under} @ ~ <path> ~ Where are {they|the files} {stored|written|saved}?
  {Settings are read from|The configuration lives in|Put your settings in} @ ~ <path> ~ Where is the {configuration|settings file}?
  {To start it, run|Start it with|It is started by} @ ~ <command> ~ {What|Which} command starts it?
  {Quote|Give|Enter} {the reference|the code|reference number} @ ~ <code> ~ {What|Which} {reference|code} do I {quote|need|enter}?
  {Set|Export|Define} the variable @ ~ <variable> ~ {What|Which} variable {do|must} I set?
paper: policy|timetable|price list|full report|syllabus|changelog
word: docs|files|api|static|team|info|v#1-4|archive|portal|data|app|share|#2015-2026
link: >-
  {https://|https://|http://|https://www.|https://<word>.}example.{com|org|net}{||:#3000-9000}{/<word>|/<word>/<word>|/<word>/<word>-<word>|}{||/|.html|.php|/index.html|/<word>.zip}{||?id=#1-999|?ref=<word>|?page=#1-9&sort=<word>|?q=<word>&v=#1-9|#<word>}
path: "{/var/|/etc/|/opt/|~/.|./|/usr/local/}<word>/<word>{||/|.conf|.yaml|.log|/<word>.json}"
command: "{make|npm run|./bin/ctl|systemctl} {start|serve|up}{|| --port #3000-9000| -d| --<word>}"
variable: "{APP|DB|LOG|HTTP|CACHE}_{HOME|URL|LEVEL|PROXY|DIR|TOKEN}"
tail: >-
  before <day>|by <day>|within <days>|for more details|if you need help|whenever you like|from <month> onwards|during office
  hours|free of charge|as soon as possible|once you have signed in|and nowhere else|in the usual way|by default|on <weekday>s|with your
  name and number|unless told otherwise|until further notice|using any browser|after <evening>|when asked|for now|without delay|and
  wait for a reply|on every machine|in all cases|around the clock|as described above
