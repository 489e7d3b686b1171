"""Lists messages that are about the assistant itself, and some that only look so. A model wrote them."""

ERRANDS = {
    "remember": """
        Remember that the shop is north/store.
        Remember that my team is Payments.
        Remember the main warehouse is Bristol East.
        Remember: our fiscal year starts in April.
        Remember, I prefer amounts in euros.
        Remember that I work in the Lisbon office.
        Remember that by the board I mean Sprint Planning.
        Remember that Dana is my manager.
        Remember that invoices always go to the finance group.
        Remember my default project is Apollo.
        Remember this: staging means the second cluster.
        Remember that we never deploy on Fridays.
        Remember that.
        Remember that the site is web/front.
        Remember that the client is Globex.
        Remember: the board is Roadmap.
        Please remember that I like short answers.
        Please remember that the library means the branch on Mill Road.
        Can you remember that my desk is on the third floor?
        Could you remember that the pipeline means nightly_load?
        Keep in mind that I only look after the northern region.
        Keep in mind for later that our biggest customer is Initech.
        Bear in mind that my shifts start on Sundays.
        From now on, the site means the Dublin plant.
        From now on, when I say the report I mean the weekly sales one.
        For future reference, my cost centre is 4410.
        For the future, note that I sign off as Sam.
        Don't forget that the old system is called Hermes.
        Memorize that the usual room is Orion.
        I want you to remember that our currency is the krona.
        Always remember that urgent means priority one.
        Merk dir, dass mein Team Einkauf heißt.
        Recuerda que mi oficina está en Sevilla.
    """,
    "forget": """
        Forget that the shop is north/store.
        Forget that my team is Payments.
        Forget what I told you about the warehouse.
        Forget what I said about my manager.
        Forget the fact about the fiscal year.
        Forget my default project.
        Forget about the board.
        Forget who I am at the help desk.
        Forget that I prefer euros.
        Forget everything about me.
        Forget everything you know about me.
        Forget all that I have told you.
        Forget all my facts.
        Forget fact 3.
        Forget the client.
        Forget that the site is web/front.
        Delete the things you remember about me.
        Please forget that Dana is my manager.
        Please forget what the pipeline means.
        Can you forget what I said about Fridays?
        Stop remembering that I work in Lisbon.
        You can forget the thing about staging.
        Remove from your memory that the site is Dublin.
        Erase what you remember about my desk.
        Clear your memory.
        Vergiss, dass mein Team Einkauf heißt.
        Olvida lo que te dije de mi oficina.
    """,
    "recall": """
        What do you remember?
        What do you remember about me?
        What do you know about me?
        What have I told you to remember?
        What did I ask you to remember?
        What have you remembered so far?
        What facts do you have about me?
        Which facts have you stored for me?
        List what you remember.
        List my remembered facts.
        List the things I asked you to remember.
        Show me what you remember about me.
        Show my facts.
        Show your memory.
        Tell me everything you remember.
        Do you remember anything about me?
        What is in your memory?
        Was hast du dir über mich gemerkt?
        ¿Qué recuerdas de mí?
    """,
    "changes": """
        What did you change today?
        What did you change yesterday?
        What did you change?
        What did you do today?
        What did you do for me last week?
        What did you just change?
        What did you modify this morning?
        What did you write or delete this month?
        What have you changed this week?
        What have you changed so far?
        What have you done today?
        What have you done on my behalf?
        What changes did you make today?
        What changes have you made for me?
        Which changes did you make in the last 3 days?
        Which writes did you send yesterday?
        Did you change anything today?
        Have you made any changes?
        List the changes you made today.
        List everything you changed for me.
        Show me what you changed this week.
        Show the changes that you have made.
        Tell me what you did yesterday.
        Give me a summary of your changes today.
        Was hast du heute geändert?
        ¿Qué cambiaste hoy?
    """,
}

LOOKALIKES = """
    Remember to cancel booking 412.
    Remember to send the invoice to Initech.
    Remember to lock the bikes tonight.
    Don't forget to close the ticket.
    Don't forget to add the label.
    Remind me to call the supplier at five.
    Set a reminder for the dentist.
    Add a note that the boiler is broken.
    Note on the order that it is a gift.
    Save this address for the customer.
    Store the file in the archive.
    Keep the newest backup and delete the rest.
    Do you remember which room Ana booked?
    I can't remember the name of that hotel.
    I forgot my password.
    Forget it.
    Forget it, show me the open orders instead.
    Forget that, cancel the booking.
    Never mind.
    Clear the cache.
    Clear the failed jobs.
    Erase the customer's data.
    Delete my account.
    Remove my name from the list.
    How much memory does the server use?
    What is in the basket?
    List my notes.
    List my orders.
    Show my bookings.
    Show my profile.
    Who am I?
    What is on my calendar?
    What do I have to do today?
    What do you know about hotel 12?
    Tell me everything about the supplier.
    Give me a fact about cats.
    What can you do?
    What do you think?
    What did you find?
    What did you say?
    How did you work that out?
    What changed today?
    What changed in the last release?
    What has changed in the contract this week?
    Which records were changed yesterday?
    Which files were modified today?
    What did Ana change today?
    What did the night shift do yesterday?
    What did I order last week?
    What did we sell today?
    Who changed the price?
    List the changes in pull request 12.
    Show the change history of the page.
    Did anything fail today?
    Did you cancel the booking?
    Undo what you changed.
    Can you change the date to today?
    From now on, send the alerts to the night shift.
    My team is Payments, how many tickets do we have?
"""

# In these, each word for the speaker stands for their own account or records.
ABOUT_ONESELF = """
    Which tickets are assigned to me?
    Assign the booking to me.
    Assign it to me and close it.
    Assign me to the night shift.
    Assign ticket 4 to myself.
    Add me to the project.
    Add me as a reviewer.
    Make me the owner of the page.
    Remove me from the group.
    Unassign me from the task.
    List the orders placed by me.
    Articles written by me last year
    What is waiting for me?
    Which files are shared with me?
    Which comments mention me?
    Which rooms belong to me?
    What is on my plate?
    What is my email address?
    How many of my tickets are open?
    List my open orders.
    Show my tasks for today.
    Close all my old drafts.
    Cancel my booking.
    When is my next shift?
    Count my loans in Leeds.
    Change my phone number.
    Are any of my invoices overdue?
    Which of them are mine?
    Only mine, please.
    Who am I?
    Which teams am I in?
    Am I an admin?
    How many tickets do I have?
    Which projects do I own?
    What did I order last week?
    How many hours have I logged?
    List the pages that I created.
    The tickets I opened yesterday
    Which tasks I am assigned to
    What am I working on?
    Everything I reported this month
"""

# In these, each is only a way of asking.
MANNER_OF_SPEAKING = """
    Show me the open orders.
    Show me all rooms.
    Show me which bikes are free.
    Give me a list of the suppliers.
    Give me the number of loans.
    Tell me how many beds are free.
    Can you tell me who owns the page?
    Get me the cancelled bookings.
    Find me a hotel in Leeds.
    Send me the report.
    Let me know which jobs failed.
    Let me see the invoices.
    Help me find the order.
    Remind me what the price is.
    Could you close the ticket for me?
    Can you restart the job for me?
    Please cancel the order for me.
    Look that up for me, please.
    Check for me whether it has shipped.
    Do me a favour and pause the job.
    Excuse me, is the room free?
    I need the list of patients.
    I need to know the price.
    I want to cancel booking 412.
    I want a table of the rents.
    I would like to see the reviews.
    I'd like the newest invoice.
    I'm looking for a book about bees.
    I am trying to find the supplier.
    I'm planning a trip.
    I think the lamp is broken.
    I wonder how many rooms there are.
    I forgot which ward it is.
    I can't find the invoice.
    I have a question about the lease.
    I mean the other one.
    Sorry, I meant the second.
    Can I see the bookings?
    Can I get the total?
    How do I export the data?
    Where can I find the manual?
    Before I leave, lock the door.
    My colleague says that the job failed.
    My boss wants the totals.
    My manager asked for the numbers.
    My friend recommended a film.
    My mistake, use the other one.
    My bad, it was room 4.
    In my opinion it is too slow.
    My question is about the lease.
"""
