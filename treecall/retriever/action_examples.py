"""Requests of each kind, from which an encoder learns to tell the kinds apart, in any language that it reads.

Every kind has the same subjects in the same order, so that a subject says nothing about the kind.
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
    """,
}
