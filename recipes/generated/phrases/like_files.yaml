# Folders of like files, each about one NAME. A fact is a heading, a sentence with its VALUE, and a question on it.
# The `train` families teach the scorer. The `test` ones are only ever reported on.
train:
  - names: [Halden, Brightwell, Korvax, Tessaly, Nordmark, Quillon, Avenor, Pellam, Drummond, Istrel, Marlowe, Zentra]
    file: NAME services agreement
    opening: This agreement is made between Fairview Consulting and NAME Ltd.
    filler: {Confidentiality: Each party keeps the other's information secret., Law: Disputes go first to mediation.}
    facts:
      - [Payment, Invoices are due VALUE after they are received., N days, "When are invoices due under the NAME agreement?"]
      - [Liability, Liability is capped at VALUE., "$N,000", "What is the liability cap for NAME?"]
      - [Term, The agreement runs for VALUE from its start., N months, "How long does our agreement with NAME run?"]
  - names: [KT-450, KT-450-B, KT-455, KT-540, RL-20, RL-20-X, RL-22, PM700, PM700-E, PM710, DQ-8, DQ-8-S]
    file: NAME datasheet
    opening: The NAME is a compact pump for clean water.
    filler: {Care: Rinse the filter after use., Safety: Never run the pump dry.}
    facts:
      - [Power, The motor draws VALUE at full load., N watts, "How much power does the NAME draw?"]
      - [Size, It weighs VALUE without its hose., N kg, "What does the NAME weigh?"]
      - [Warranty, The warranty lasts VALUE., N months, "How long is the warranty on the NAME?"]
  - names: [Lisbon, Oslo, Denver, Nairobi, Osaka, Leeds, Quebec, Perth, Tallinn, Austin, Krakow, Lyon]
    file: office guide NAME
    opening: This guide is for everyone who works at the NAME office.
    filler: {Visitors: Guests sign in at the front desk., Kitchen: Please label your food.}
    facts:
      - [Leave, Staff get VALUE of paid holiday a year., N days, "How much holiday do people in NAME get?"]
      - [Travel, The daily meal allowance is VALUE., $N, "What is the meal allowance at the NAME office?"]
      - [Parking, The car park has VALUE for staff., N spaces, "How many parking spaces does NAME have?"]
  - names: [Falcon, Juniper, Orion, Basalt, Heron, Meridian, Saffron, Tundra, Lantern, Cobalt, Willow, Zephyr]
    file: project NAME charter
    opening: Project NAME was approved by the steering group.
    filler: {Reporting: The lead reports to the steering group., Risks: Risks are kept in a shared register.}
    facts:
      - [Budget, The approved budget is VALUE., "N,000 euros", "What is the budget of project NAME?"]
      - [Team, The core team has VALUE., N people, "How big is the NAME team?"]
      - [Schedule, The pilot phase takes VALUE., N weeks, "How long is the pilot for NAME?"]
test:
  - names: [Ashgrove, Belmont, Carrow, Dunmore, Elmhurst, Foxley, Garnet, Holloway, Ivydale, Kestrel]
    file: lease NAME
    opening: The landlord lets the premises known as NAME House to the tenant.
    filler: {Repairs: The tenant keeps the interior in good repair., Use: The premises may be used as offices only.}
    facts:
      - [Rent, The rent is VALUE a month., "£N,500", "How much is the rent at NAME?"]
      - [Break clause, The tenant may end the lease by giving VALUE in writing., N weeks' notice, "What notice must we give to leave NAME?"]
      - [Deposit, A deposit of VALUE is held by the agent., "£N,000", "How large is the deposit on the NAME lease?"]
  - names: [SW-310, SW-310-P, SW-312, GX24, GX24-L, GX48, NB-5, NB-5-T, TR900, TR950]
    file: NAME manual
    opening: Thank you for choosing the NAME network switch.
    filler: {Mounting: Use the four screws supplied., Reset: Hold the button until the light blinks.}
    facts:
      - [Ports, The front panel has VALUE., N ports, "How many ports does the NAME have?"]
      - [Environment, Do not operate it above VALUE., N °C, "What is the highest operating temperature of the NAME?"]
      - [Support, Firmware updates are provided for VALUE., N months, "For how long does the NAME get firmware updates?"]
  - names: [Arden, Bexley, Corwin, Delacroix, Everly, Fenwick, Galloway, Hartmann, Ingram, Jessop]
    file: NAME grant letter
    opening: The NAME Foundation is pleased to support your work.
    filler: {Publicity: Please acknowledge the foundation in publications., Changes: Tell us before the plan changes.}
    facts:
      - [Award, The grant amounts to VALUE., "$N,000", "How much did NAME give us?"]
      - [Overheads, Indirect costs may not exceed VALUE of the award., N percent, "What overhead rate does NAME allow?"]
      - [Reports, The final report is due VALUE after the work ends., N days, "When is the final report due to NAME?"]
