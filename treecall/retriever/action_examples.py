"""Lists requests of each kind of action, from which an encoder learns to tell the kinds apart.

It learns that for any language that it reads. The kinds have the same subjects in the same order, so that a
subject says nothing about the kind. A model wrote them.
"""

EXAMPLES = {
    "read one": """
        What is the status of order 1042?
        When was this booking made?
        Who is the author of the book Emma?
        Is room 12 still free?
        Show me the details of patient 88.
        How much does the blue chair cost?
        Where is my parcel now?
        Has the exam been graded yet?
        Tell me about the hotel Aurora.
        Why did shipment 7 come back?
        I need the phone number of the supplier Norden.
        Look up flight 220.
        Which colour does that bike have?
        Can you check whether the lease is active?
        How big is the Berlin warehouse?
        Let me see the recipe for lemon cake.
        Download the timetable.
        What does the contract say?
        Which gate does flight BA117 leave from?
        Did the payroll for May go through?
        What's the due date on loan 5521?
        How warm is it in greenhouse-2?
        Who teaches chem-101?
        Is van 7 insured?
        What did the vet write about Milo?
        How long is the warranty on SKU-440?
        Has claim C-208 been settled?
        What time does the yoga class start?
        What's the wifi password in cabin 3?
        How far along is print job 61?
        Who owns the lead Acme Foods?
        How many calories are in the lentil soup?
        What was the score in match 14?
        Is permit P-77 still valid?
        Give me the lab report for sample s_903.
        How long is episode 31?
        Who signed off on expense 412?
        What does the meter at Elm Street read?
        Where's locker 18?
        What's question 3 of the survey?
        When does Noor's shift end?
        What's the top bid on lot 230?
        Is the front door locked?
        What crop is in field north_3?
        Can Omar get into the lab?
        How much has the roof appeal raised?
        I'd like to see the floor plan of unit 5B.
        Could you tell me what seat ticket T-19 is for?
        details for policy 88120
        The oven keeps beeping. What's its error code?
        What are my notification settings?
        Was the translation of chapter_4 accepted?
        Get me the label for crate 0093 as a PDF.
        What level is the player zed_99?
        How full is the Harbour car park?
        Remind me what dose Mr Diaz is on.
        Are we within our quota?
        Check if the ferry at 9:15 is on time.
        Who am I logged in as?
        What's in box 12 of the archive?
        Show me tour t_17.
        Show the gym membership of Raj.
        Get recipe 204.
        Get me the contract of tenant 55.
        Fetch the weather for station OSL-2.
        Display the painting inv_310.
        Tell me the balance of gift card 7781.
        Read me the minutes of meeting 12.
        Check the status of elevator B.
        Describe the wine w_2019.
        Find out who runs branch 31.
        Pull up the candidate Li Wei.
        View hive 6.
        Give me the address of donor d_40.
        Retrieve the result of race 8.
        I want to know when boat 3 is back.
        Show my profile.
        Look at tree 118.
    """,
    "read many": """
        Which orders came in yesterday?
        List all the bookings for March.
        How many books do we have?
        What rooms are there on the second floor?
        Show me our patients.
        Find chairs under 50 euros.
        Are there any late parcels?
        Who has taken the exam?
        Search for hotels near the lake.
        All open shipments, please.
        I need an overview of every supplier.
        Give me the latest flights.
        Which bikes were stolen this year?
        Do we have leases that end soon?
        Who works in the Berlin warehouse?
        What happened last week?
        recent recipes
        Count the contracts.
        What's flying out of Porto tonight?
        Who hasn't been paid this month?
        Anything overdue at the library?
        Which sensors are low on battery?
        What courses are on offer this autumn?
        Show every van that's due for a service.
        Which animals are booked in today?
        What's running low in stock?
        Claims over 10,000, please.
        Who's coming to yoga?
        Do we have any free cabins in July?
        What's waiting in the print queue?
        Which leads have gone cold?
        What's on the menu this week?
        Show me the last five results.
        Which permits run out this year?
        What samples arrived since Monday?
        List the episodes of season two.
        Pull up my expenses from the Rome trip.
        Readings for Elm Street over the past year.
        How many lockers are taken?
        What have people answered so far?
        Who's on duty this weekend?
        Find lots with "walnut" in the title.
        Which lights are still on?
        Which fields were sprayed in April?
        Who has a key to the lab?
        Who gave the most last year?
        I'd like to see what flats are vacant.
        Could you dig up all tickets bought by Lena?
        expired policies
        Guests are complaining. What repairs are outstanding?
        What newsletters am I getting?
        Is anybody working on the French chapters?
        Where has crate 0093 been so far?
        Top ten players, by points.
        What kinds of vehicle can we register?
        Has Mr Diaz had any prescriptions before?
        Break down our spending by month.
        See if there are any ferries after ten.
        Which clubs am I in?
        Look through the archive for letters from 1921.
        Show me the tours.
        Show all gym members.
        Get the recipes with leeks.
        Get me all tenants in arrears.
        Fetch every station in Norway.
        Display the paintings on loan.
        Tell me which gift cards are unused.
        List the meetings in June.
        Check which elevators are out of order.
        Name the wines that we have from Spain.
        Find the branches in Wales.
        Pull up everyone who applied this week.
        View the hives by yield.
        Give me a list of the volunteers.
        Retrieve the runners over forty.
        I want to know which boats are out.
        Show my bookmarks.
        Look for trees planted before 1950.
    """,
    "create": """
        Place a new order for two lamps.
        Book a table for Friday.
        Add the book Emma to the catalog.
        Set up a room called Atlas.
        Register a new patient.
        Create a listing for the blue chair.
        Send a parcel to Oslo.
        I need a new exam for class 4.
        Write a review of the hotel.
        Start another shipment.
        Invite the supplier Norden.
        Schedule a flight for Monday.
        Make a copy of that bike's entry.
        Open a lease for flat 3.
        Upload this photo of the warehouse.
        Post my recipe for lemon cake.
        Tell the driver that we are late.
        Give Sam access to the contract.
        We need an extra flight to Porto on the 9th.
        Put a bonus of 500 through for Ines.
        Lend Ulysses to reader 90.
        Hook up a humidity sensor in greenhouse-2.
        Can you enrol Priya in chem-101?
        We bought another van, plate KX21.
        Note down that Milo had his jab.
        We now carry oak shelves, put them in the shop.
        File a claim for my broken window.
        Sign me up for yoga.
        Reserve cabin 3 for the Okoye family.
        Print twenty copies of the flyer.
        Met someone from Acme Foods today, save her as a lead.
        Put a lentil soup on the menu at 6.50.
        Arrange a friendly against Rovers.
        Issue a parking permit to flat 12.
        Log a blood sample for bed 4.
        Here's episode 32, put it up.
        I paid 38 euros for a taxi, record it.
        The meter shows 48211 today, enter that.
        Get Tom a locker.
        Start a survey about the canteen.
        Noor needs a shift on Sunday.
        Bid 150 on lot 230.
        Wake me at seven on weekdays.
        Plan a harvest for north_3.
        Let Omar into the lab as well.
        Mrs Hale gave 200 in cash, book it.
        I'd like a viewing of unit 5B.
        Could you get me two tickets for Saturday?
        new policy for the boat
        The tap in room 4 drips. Report it.
        Alert me whenever the price drops.
        Have chapter_4 translated into Polish.
        Stick a fragile tag on crate 0093.
        Award zed_99 the explorer badge.
        Keep a space for me at the Harbour.
        Prescribe Mr Diaz ibuprofen.
        Generate a voucher worth 20.
        Lay on another ferry at noon.
        Make me a member of the chess club.
        Store this letter in box 12.
        Can you set up a walking tour?
        Would you add Raj to the gym?
        Save a new recipe for leek pie.
        Can I have a contract drawn up for Bo?
        Please create a station at the pier.
        Catalogue a new painting.
        Could you make a gift card for 50?
        Write up minutes for meeting 13.
        Install a schedule for elevator B.
        Add a Rioja to the cellar.
        Open a branch in Cardiff.
        How about an interview with Li Wei on Monday?
        Record an inspection of hive 6.
        Take on Ana as a volunteer.
        Enter me for race 9.
        I want to hire a boat.
        Bookmark this page.
        Plant an oak by the gate.
    """,
    "change": """
        Change the address of order 1042.
        Move the booking to Saturday.
        Rename the book to Emma.
        Mark room 12 as clean.
        Update the patient's weight to 80 kg.
        Set the price of the blue chair to 40.
        Assign the parcel to Sam.
        Reopen the exam.
        The hotel's name is wrong; it should be Aurora.
        Pause shipment 7.
        Turn on reminders for the supplier.
        Increase the flight's seats to 200.
        Make that bike public.
        Extend the lease by a year.
        Close the Berlin warehouse.
        Fix the typo in my recipe.
        Approve the contract.
        Switch off the heating.
        BA117 leaves at six now, not five.
        Ines got a raise, she's on 52,000 now.
        Give me two more weeks on loan 5521.
        greenhouse-2 should stay at 21 degrees.
        chem-101 is full, let it take 40 students.
        Van 7 belongs to the Leeds depot from now on.
        Milo is a beagle, not a basset. Correct that.
        Bump SKU-440 up to 30 units.
        Hand claim C-208 over to Marta.
        Push yoga back by half an hour.
        Call cabin 3 Seaview instead.
        Make job 61 double-sided.
        Acme Foods is worth 80k, put that in.
        The soup should be listed as vegan.
        Match 14 is at home, not away.
        Permit P-77 needs to cover weekends too.
        Flag s_903 as urgent.
        Hide episode 31 from the public.
        Expense 412 goes under travel.
        Switch Elm Street to the night tariff.
        The code for locker 18 should be 4410.
        Let people answer the survey anonymously.
        Noor starts at ten tomorrow instead of eight.
        Lower the reserve on lot 230 to 90.
        Dim the hall lights to 30%.
        north_3 is 12 hectares, the record says 10.
        Promote Omar to supervisor.
        Raise the appeal's target to 50,000.
        I'd like the rent on 5B to be 900.
        Could you put ticket T-19 in Lena's name?
        policy 88120: excess 250
        This can't wait. Make repair 66 top priority.
        Only mail me once a week.
        Replace the text of chapter_4 with this.
        Reroute crate 0093 to Ghent.
        Cap zed_99 at two hours a day.
        The Harbour car park closes at midnight from now on.
        Halve Mr Diaz's dose.
        Our budget has gone up to 9,000.
        Stop showing the 9:15 to foot passengers.
        Use this as my profile photo.
        Box 12 sits on shelf C now.
        Can you rename tour t_17?
        Would you move Raj to the gold plan?
        Edit recipe 204 to serve six.
        Can we put tenant 55 on monthly terms?
        Please update the height of OSL-2.
        Attribute inv_310 to Vermeer.
        Could you top gift card 7781 up to 80?
        Amend the minutes of meeting 12.
        Limit elevator B to eight people.
        Rate w_2019 four stars instead of three.
        Put Eva in charge of branch 31.
        How about moving the interview to Tuesday?
        Modify the location of hive 6.
        Give Ana the role of driver.
        Correct my time in race 8.
        I want boat 3 for two hours longer.
        Change my language to Dutch.
        Label tree 118 as protected.
    """,
    "delete": """
        Delete order 1042.
        Cancel the booking.
        Remove the book Emma from the catalog.
        Get rid of room 12.
        Erase the patient's record.
        Take the blue chair off the list.
        We no longer need that parcel.
        Throw away the old exam.
        Drop the hotel Aurora.
        Clear out the shipments.
        Revoke the supplier's access.
        Kick Sam off the flight.
        Unlink that bike from me.
        End the lease for good.
        Clean up the unused warehouses.
        Wipe my recipes.
        Withdraw the contract.
        Stop following the driver.
        The Porto route is dead, take it out of the system.
        That bonus was entered twice, lose one of them.
        Reader 90 has moved away, so purge her card.
        We threw out sensor t_14, forget it.
        Priya has dropped out of chem-101.
        Van 7 was scrapped, it shouldn't be in the fleet.
        Scrap the note about Milo.
        SKU-440 is discontinued, bin it.
        Take the wrong photo off claim C-208.
        I can't make yoga, take my name off.
        The Okoyes aren't coming after all.
        Nobody wants job 61, ditch it.
        That lead is spam, get it out of here.
        We don't serve the soup any more.
        Throw Rovers out of the league.
        Flat 12 shouldn't have a permit any longer.
        s_903 was contaminated, discard it.
        Take episode 31 down for good.
        I entered expense 412 by mistake.
        Clear the estimated reading from June.
        Tom has left, free up his locker.
        Wipe the test answers.
        Noor is ill, take her off Sunday.
        Retract my bid.
        I don't want that alarm any more.
        We sold north_3, drop it from the farm.
        Omar mustn't get into the lab any more.
        Mrs Hale wants her data erased.
        I'd like that viewing gone from the diary.
        Could you take Lena off the guest list?
        remove policy 88120
        Repair 66 is a duplicate. Trash it.
        Unsubscribe me from the offers.
        The Polish draft is useless, throw it away.
        Peel the fragile tag off crate 0093.
        Strip zed_99 of that badge.
        Release my space, I'm not driving.
        Mr Diaz isn't allergic after all, strike that out.
        Empty my basket.
        The noon ferry was a mistake, undo it.
        I want out of the chess club.
        Shred everything in box 12.
        Can you delete tour t_17?
        Would you remove Raj from the gym?
        Delete recipe 204.
        Can we drop tenant 55?
        Please remove station OSL-2.
        Deaccession inv_310.
        Could you cancel gift card 7781?
        Destroy the minutes of meeting 12.
        Decommission elevator B.
        Remove w_2019 from the cellar.
        Strike branch 31 from the register.
        How about dropping that interview?
        Delete the last inspection.
        Let Ana go.
        Scratch me from race 9.
        I want my boat hire cancelled.
        Clear my bookmarks.
        Take tree 118 off the map.
    """,
    "act": """
        Dispatch order 1042.
        Confirm the booking.
        Reprint the book Emma.
        Inspect room 12.
        Transfer the patient to ward 3.
        Assemble the blue chair.
        Forward my parcel.
        Grade the exam.
        Recommend the hotel Aurora.
        Try shipment 7 again.
        Pay the supplier Norden.
        Board flight 220.
        Lock that bike.
        Sign the lease.
        Evacuate the Berlin warehouse.
        Share my recipe with Sam.
        Call the driver.
        Countersign the contract.
        Check me in for BA117.
        Run the May payroll again.
        Return loan 5521.
        Recalibrate t_14.
        Publish the grades for chem-101.
        Unlock van 7 remotely.
        Discharge Milo.
        Recount aisle 4.
        Reject claim C-208.
        Send everyone in yoga a reminder.
        Check the Okoyes out of cabin 3.
        The printer is stuck, reboot it.
        Convert the Acme Foods lead.
        Fire the mains for table 9.
        Kick off match 14.
        Renew permit P-77.
        Retest s_903.
        Play episode 31 in the kitchen.
        Submit expense 412 for approval.
        Reset the meter at Elm Street.
        Open locker 18.
        Send the survey out now.
        Clock Noor in.
        Lot 230 is sold, bring the hammer down.
        Arm the burglar alarm.
        Start watering north_3.
        Omar forgot his PIN, reset it.
        Thank all the donors.
        I'd like to hand in my notice on 5B.
        Could you resend ticket T-19?
        reinstate policy 88120
        The plumber is done. Sign off repair 66.
        Verify my address with code 5512.
        Restore chapter_4 to yesterday's draft.
        Crate 0093 is packed, ship it.
        zed_99 is cheating, ban him.
        Raise the barrier.
        Refill prescription rx_52.
        Redeem voucher XMAS5.
        Hold the 9:15 until I say so.
        Accept the chess club's invitation.
        Merge box 12 with box 13.
        Can you start the tour?
        Would you suspend Raj?
        Print recipe 204.
        Can you chase tenant 55?
        Please restart station OSL-2.
        Restore inv_310.
        Could you activate gift card 7781?
        Circulate the minutes of meeting 12.
        Call elevator B.
        Reorder w_2019.
        Audit branch 31.
        How about hiring Li Wei?
        Harvest hive 6.
        Give Ana a call.
        Stop the clock for race 8.
        I want boat 3 refuelled.
        Log me out.
        Prune tree 118.
    """,
    "background": """
        I placed an order last week.
        We are planning a dinner for Friday.
        My daughter loves that book.
        I'm new to this building.
        Our patient came in this morning.
        I am furnishing a flat.
        The parcel is a gift for my friend.
        I teach a class of twenty.
        We're going on holiday soon.
        I'm working on a project about shipping.
        My company has many suppliers.
        I travel a lot for work.
        That bike was expensive.
        Thanks for your help with the lease.
        It has been a busy day at the warehouse.
        I enjoy baking.
        This is important to us.
        Hello, I hope you are well.
        My flight was very early.
        Payroll is always a rush here.
        Our library is quite small.
        I grow tomatoes in my spare time.
        I'm a first-year chemistry student.
        We run a delivery business.
        Milo is our oldest dog.
        I'm opening a furniture shop next year.
        There was a storm last night.
        My friend is really into yoga.
        We love going to the coast in summer.
        The office is moving next month.
        I've just joined the sales team.
        I'm hosting a dinner party this weekend.
        My son is a big football fan.
        Parking is terrible around here.
        I'm doing research for my thesis.
        I'm starting a podcast with a friend.
        The Rome trip went well.
        Energy prices worry me.
        Tom started on Monday.
        I'm writing an article about work.
        We are short of staff at the moment.
        I collect old furniture.
        We have just moved house.
        My family has a farm.
        Omar is a colleague of mine.
        I'm organizing a charity event.
        I'm thinking about renting.
        It's Lena's birthday soon.
        Sorry to bother you again.
        The guests arrive at six.
        I get far too much mail.
        I am learning Polish.
        The customer is getting impatient.
        I'm building a game.
        I usually drive to work.
        Mr Diaz is a regular here.
        Money is tight this year.
        The weather has been awful.
        Good morning!
        That would be a great help.
        The tour was lovely.
        Raj goes to the gym daily.
        Leeks are in season.
        Our tenants are mostly students.
        I study the weather.
        Our museum opened in 1910.
        Gift cards sell well at Christmas.
        The meeting ran late.
        I work on the tenth floor.
        I know little about wine.
        Wales is new ground for us.
        We are hiring at the moment.
        Bees fascinate me.
        Volunteers keep us going.
        I took up running last year.
        The lake is calm today.
        I use this site a lot.
        The park is beautiful in spring.
    """,
}
