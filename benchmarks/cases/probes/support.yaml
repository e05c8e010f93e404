# Model-written and model-labelled. Even probes are for tuning, and odd ones are held out.
# The context is every source and distractor, so many changed numbers occur elsewhere in it.
probes:
- source: The Harlow bridge opened in 1932 and carries eight lanes of traffic.
  number: The Harlow bridge opened in 1936 and carries eight lanes of traffic.
  not: The Harlow bridge opened in 1932 and does not carry eight lanes of traffic.
  paraphrase: Eight lanes run across the Harlow bridge, which has been in use since 1932.
- source: Refunds are issued within 14 days of the return reaching our warehouse.
  number: Refunds are issued within 30 days of the return reaching our warehouse.
  not: Refunds are not issued within 14 days of the return reaching our warehouse.
  paraphrase: Once the warehouse gets your return, you will have your money back in 14 days or less.
- source: The annual deductible is $1,500 for an individual on the Silver plan.
  number: The annual deductible is $2,500 for an individual on the Silver plan.
  not: The annual deductible is not $1,500 for an individual on the Silver plan.
  paraphrase: One person with Silver coverage has a yearly deductible of $1,500.
- source: Revenue at Norden Foods rose by 12% in the third quarter, driven by frozen meals.
  number: Revenue at Norden Foods rose by 21% in the third quarter, driven by frozen meals.
  not: Revenue at Norden Foods did not rise by 12% in the third quarter, driven by frozen meals.
  paraphrase: Frozen meals helped Norden Foods grow its third-quarter sales by 12%.
- source: Employees are entitled to 25 days of paid leave each year.
  number: Employees are entitled to 30 days of paid leave each year.
  not: Employees are not entitled to 25 days of paid leave each year.
  paraphrase: Staff get 25 paid days off annually.
- source: The API accepts up to 600 requests per minute from each project.
  number: The API accepts up to 60 requests per minute from each project.
  not: The API does not accept up to 600 requests per minute from each project.
  paraphrase: Each project may call the API at most 600 times a minute.
- source: Adults should take 400 mg of the drug twice a day with food.
  number: Adults should take 600 mg of the drug twice a day with food.
  not: Adults should not take 400 mg of the drug twice a day with food.
  paraphrase: The adult dose is 400 mg, taken with meals two times daily.
- source: The museum is open until 9 pm on Fridays during the summer.
  number: The museum is open until 8 pm on Fridays during the summer.
  not: The museum is not open until 9 pm on Fridays during the summer.
  paraphrase: On summer Fridays, visitors can stay in the museum till 9 pm.
- source: The fire destroyed three warehouses near the harbour before it was brought under control.
  number: The fire destroyed five warehouses near the harbour before it was brought under control.
  not: The fire destroyed three warehouses near the harbour before it was not brought under control.
  paraphrase: Three harbourside warehouses burned down before the blaze was contained.
- source: The battery lasts about 18 hours and can be charged over USB-C.
  number: The battery lasts about 14 hours and can be charged over USB-C.
  not: The battery lasts about 18 hours and cannot be charged over USB-C.
  paraphrase: You get roughly 18 hours of battery life, and USB-C charging is supported.
- source: Backups are kept for 30 days and are encrypted at rest with keys that the customer manages.
  number: Backups are kept for 90 days and are encrypted at rest with keys that the customer manages.
  not: Backups are kept for 30 days and are not encrypted at rest with keys that the customer manages.
  paraphrase: Stored backups are encrypted using customer-managed keys and retained for 30 days.
- source: The trial enrolled 2,340 patients and found that the vaccine was effective against severe disease.
  number: The trial enrolled 2,430 patients and found that the vaccine was effective against severe disease.
  not: The trial enrolled 2,340 patients and found that the vaccine was not effective against severe disease.
  paraphrase: In a study of 2,340 people, the vaccine protected against serious illness.
- source: Tenants must give 60 days of written notice before moving out.
  number: Tenants must give 30 days of written notice before moving out.
  not: Tenants must not give 60 days of written notice before moving out.
  paraphrase: Renters have to tell the landlord in writing 60 days before they leave.
- source: Mount Keller is 4,210 metres high and is covered in snow all year.
  number: Mount Keller is 4,120 metres high and is covered in snow all year.
  not: Mount Keller is 4,210 metres high and is not covered in snow all year.
  paraphrase: Snow never leaves Mount Keller, which stands 4,210 metres tall.
- source: Version 3.2 of the driver is compatible with Windows and Linux.
  number: Version 3.4 of the driver is compatible with Windows and Linux.
  not: Version 3.2 of the driver is not compatible with Windows and Linux.
  paraphrase: The 3.2 driver works on both Linux and Windows.
- source: The council approved the new cycle lane by seven votes to two after a long debate.
  number: The council approved the new cycle lane by eight votes to two after a long debate.
  not: The council did not approve the new cycle lane by seven votes to two after a long debate.
  paraphrase: After lengthy discussion, councillors voted seven to two in favour of the bike lane.
- source: Children under 12 can travel free on city buses when they are with an adult.
  number: Children under 14 can travel free on city buses when they are with an adult.
  not: Children under 12 cannot travel free on city buses when they are with an adult.
  paraphrase: City buses cost nothing for kids younger than 12 who are accompanied by a grown-up.
- source: The loan has a fixed interest rate of 5.4% and is secured against the property.
  number: The loan has a fixed interest rate of 4.5% and is secured against the property.
  not: The loan has a fixed interest rate of 5.4% and is not secured against the property.
  paraphrase: The property serves as collateral for the loan, whose rate is locked at 5.4%.
- source: The novel was published in 1987 and was later adapted for television.
  number: The novel was published in 1978 and was later adapted for television.
  not: The novel was published in 1987 and was not later adapted for television.
  paraphrase: The book came out in 1987, and a TV version followed.
- source: Checked bags may weigh up to 23 kg on international flights.
  number: Checked bags may weigh up to 25 kg on international flights.
  not: Checked bags may not weigh up to 23 kg on international flights.
  paraphrase: When flying abroad, the weight limit for checked luggage is 23 kg.
- source: The factory employs 850 people and is powered by its own wind turbines.
  number: The factory employs 950 people and is powered by its own wind turbines.
  not: The factory employs 850 people and is not powered by its own wind turbines.
  paraphrase: The plant, which has a workforce of 850, runs on electricity from its own wind turbines.
- source: Passwords must be changed every 90 days, and administrators are required to use a hardware key.
  number: Passwords must be changed every 60 days, and administrators are required to use a hardware key.
  not: Passwords must be changed every 90 days, and administrators are not required to use a hardware key.
  paraphrase: Admins need a hardware key, and passwords have to be updated every 90 days.
- source: The ferry crossing takes 45 minutes and is available to foot passengers throughout the winter.
  number: The ferry crossing takes 25 minutes and is available to foot passengers throughout the winter.
  not: The ferry crossing takes 45 minutes and is not available to foot passengers throughout the winter.
  paraphrase: People on foot can take the 45-minute ferry all winter long.
- source: The warranty covers parts and labour for two years from the date of purchase.
  number: The warranty covers parts and labour for three years from the date of purchase.
  not: The warranty does not cover parts and labour for two years from the date of purchase.
  paraphrase: For two years after you buy it, both parts and labour are under warranty.
- source: The satellite was launched in 2019 and is still sending images of the polar ice to researchers.
  number: The satellite was launched in 2016 and is still sending images of the polar ice to researchers.
  not: The satellite was launched in 2019 and is not still sending images of the polar ice to researchers.
  paraphrase: Scientists continue to receive pictures of polar ice from the satellite, which went up in 2019.
- source: Applicants need a score of at least 75 on the entrance exam, and an interview is required.
  number: Applicants need a score of at least 45 on the entrance exam, and an interview is required.
  not: Applicants need a score of at least 75 on the entrance exam, and an interview is not required.
  paraphrase: To get in, candidates must be interviewed and earn 75 or more on the entrance test.
- source: The reservoir supplies water to 320,000 homes and is managed by the regional authority.
  number: The reservoir supplies water to 230,000 homes and is managed by the regional authority.
  not: The reservoir supplies water to 320,000 homes and is not managed by the regional authority.
  paraphrase: The regional authority runs the reservoir, from which 320,000 households get their water.
- source: Orders over $50 are shipped free of charge to addresses in Canada.
  number: Orders over $75 are shipped free of charge to addresses in Canada.
  not: Orders over $50 are not shipped free of charge to addresses in Canada.
  paraphrase: Canadian customers pay no delivery fee if they spend more than $50.
- source: The team won 11 matches last season and was promoted to the first division.
  number: The team won 12 matches last season and was promoted to the first division.
  not: The team won 11 matches last season and was not promoted to the first division.
  paraphrase: With 11 victories last season, the side moved up to the first division.
- source: The dough should rest for 40 minutes before it is shaped into rolls.
  number: The dough should rest for 18 minutes before it is shaped into rolls.
  not: The dough should not rest for 40 minutes before it is shaped into rolls.
  paraphrase: Leave the dough for 40 minutes, then form the rolls.
- source: The court fined the airline 4 million euros because it had misled customers about fees.
  number: The court fined the airline 9 million euros because it had misled customers about fees.
  not: The court fined the airline 4 million euros because it had not misled customers about fees.
  paraphrase: For deceiving passengers over charges, the airline was ordered by the court to pay 4 million euros.
- source: Members can borrow up to 10 books at a time from any branch of the library.
  number: Members can borrow up to 11 books at a time from any branch of the library.
  not: Members cannot borrow up to 10 books at a time from any branch of the library.
  paraphrase: Every library branch lets members take out as many as 10 books at once.
distractors:
- The annual deductible is $2,500 for a family on the Gold plan.
- The Marsh bridge, which opened in 1936, does not carry trains.
- Refunds are not issued for gift cards.
- Contractors are not entitled to paid leave.
