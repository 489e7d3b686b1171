"""Lists messages that look like orders or questions, but want no change or no API. A model wrote them."""

# These ask for a text, which is made from what is read.
COMPOSING = """
    Write a summary of this week's bookings.
    Write me a short report on the warehouse.
    Write up what happened with the shipments.
    Make a table of the patients by ward.
    Make a list of the overdue books.
    Create an overview of the hotel reviews.
    Draft a reply for me to read first.
    Put together a digest of yesterday's flights.
    Prepare a comparison of the suppliers.
    Summarize the exam results.
    Translate the recipe into Spanish.
    Add up the rents for May.
    Sort the bikes by price.
    Give me a rundown of the leases.
"""

# These ask an API for nothing in particular.
VAGUE = """
    Do the job.
    Carry out the assignment.
    Complete this task, please.
    Do the thing.
    Do your best.
    Do as you are told.
    Do it.
    Perform the task below.
    Here is your task.
    A task.
    Get to work.
    Handle it.
    Finish up.
    Go ahead.
    Go!
    Carry on.
    Continue.
    Proceed.
    Try again.
    Once more.
    And now?
    Next.
    First question.
    Another one.
    Whatever you like.
    Anything.
    Something else.
    Never mind.
    Wait.
    Stop.
    Yes.
    No.
    Okay.
    Sure, fine.
    Test.
    Just testing.
    Ping.
    Help.
    Help me, please.
    Hi there.
    Hey!
    Hello again.
    Good morning.
    Good night.
    Bye for now.
    See you tomorrow.
    Thank you!
    Thanks a lot, that was all.
    Great work.
    Sorry about that.
    How are you doing today?
    How is it going?
    What's up?
    Are you there?
    Who are you?
    What is your name?
    Are you a robot?
    What are you able to do?
    How can you help me?
    Can I ask you something?
    What do you think?
    What do you mean?
    Why?
    Really?
    Say hello.
    Say something.
    Say that again.
    Say more about that.
    Tell me more.
    Answer briefly.
    Explain that more simply.
    Make it shorter.
    Tell me something funny.
    Tell me a story.
    Write me a haiku.
    Introduce yourself.
    Hallo, wie geht's?
    Danke schön.
    Bonjour !
    Merci beaucoup.
    Hola, ¿qué tal?
    Gracias.
"""
