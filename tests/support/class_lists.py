"""One small class, as each platform exports it. Its people are placeholders."""

import io

import aiohttp
import openpyxl

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Team (77),Name (78),Current Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,5.00,5.00,(read only)\r\n"
    '"Alpha, Zoë",811,00417,za@example.org,Logic 2,4.50,,90.00\r\n'
    '"Beta, Sam",812,00418,sb@example.org,Logic 2,,,\r\n'
    '"Beta, Sam",813,,sb2@example.org,Logic 3,,,\r\n'
    '"Student, Test",900,,5f1c09e1b7aa4d0c8a3e5f1c09e1b7aa4d0c8a3e,Logic 2,,,\r\n'
)
CANVAS_GROUPS = (
    "name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id\n"
    '"Alpha, Zoë",811,00417,za@example.org,Logic 2,Ants,4,\n'
    '"Beta, Sam",812,00418,sb@example.org,Logic 2,Ants,4,\n'
    '"Beta, Sam",813,,sb2@example.org,Logic 3,,,\n'
)
MOODLE = (
    '\ufeff"First name","Last name","ID number","Email address",Groups\n'
    "Zoë,Alpha,00417,za@example.org,Ants\n"
    "Sam,Beta,00418,sb@example.org,Ants\n"
    "Sam,Beta,,sb2@example.org,\n"
)
MOODLE_GRADES = (
    '"First name",Surname,"ID number",Institution,Department,"Email address",'
    '"Assignment: Team (Real)","Course total (Real)","Last downloaded from this course"\n'
    "Zoë,Alpha,00417,,,za@example.org,-,-,1790000000\n"
    "Sam,Beta,00418,,,sb@example.org,-,-,1790000000\n"
    "Sam,Beta,,,,sb2@example.org,-,-,1790000000\n"
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"Last Access"\t"Availability"\t'
    '"Total [Total Pts: up to 5 Score] |4417"\n'
    '"Alpha"\t"Zoë"\t"zalpha"\t"00417"\t"2030-05-01 10:00:00"\t"Yes"\t"4.50"\n'
    '"Beta"\t"Sam"\t"sbeta"\t"00418"\t""\t"Yes"\t""\n'
    '"Beta"\t"Sam"\t"sbeta2"\t""\t""\t"Yes"\t""\n'
    '"Gamma_PreviewUser"\t"Lee"\t"lgamma_previewuser"\t""\t""\t"Yes"\t""\n'
)
GOOGLE_FORMS = (
    '"Timestamp","Username","What\'s your full name?","Team name (optional)","Any questions?"\n'
    '"2030/05/01 9:00:00 AM GMT+2","za@example.org","Zoë Alpha","Bees","Two\nlines"\n'
    '"2030/05/01 9:05:00 AM GMT+2","sb@example.org","Sam Beta","Ants",""\n'
    '"2030/05/01 9:06:00 AM GMT+2","sb2@example.org","Sam Beta","",""\n'
    '"2030/05/01 9:07:00 AM GMT+2","ZA@example.org","Zoë Alpha","ants",""\n'
)
GITHUB_CLASSROOM = (
    '"identifier","github_username","github_id","name","group_name"\n'
    '"00417","zalpha","71","Zoë Alpha","Ants"\n'
    '"00418","","","","Ants"\n'
    '"sb2@example.org","sbeta2","73","Sam Beta",""\n'
)
BRIGHTSPACE = (
    "OrgDefinedId,Username,Last Name,First Name,Email,Quiz Points Grade <Numeric MaxPoints:5>,"
    "End-of-Line Indicator\r\n"
    "#00417,#zalpha,Alpha,Zoë,za@example.org,4,#\r\n"
    "#00418,#sbeta,Beta,Sam,sb@example.org,,#\r\n"
    "#,#sbeta2,Beta,Sam,sb2@example.org,,#\r\n"
)
SAKAI = (
    '"Quiz","SCORE_GRADE_TYPE"\n""\n'
    '"Display ID","ID","Last Name","First Name","grade"\n'
    '"00417","zalpha","Alpha","Zoë",""\n'
    '"00418","sbeta","Beta","Sam",""\n'
    '"sbeta2","sbeta2","Beta","Sam",""\n'
)
MOODLE_WORKSHEET = (
    'Identifier,"Full name","Email address",Status,Group,Grade,"Maximum Grade"\n'
    '"Participant 51","Zoë Alpha",za@example.org,"No submission",Ants,,5.00\n'
    '"Participant 52","Sam Beta",sb@example.org,"No submission","Default group",,5.00\n'
    '"Participant 53","Sam Beta",sb2@example.org,"No submission","Default group",,5.00\n'
)
GOOGLE_CLASSROOM = (
    "Last Name,First Name,Email Address,Quiz\nDate,,,1 May 2030\nPoints,,,5\n"
    "Alpha,Zoë,za@example.org,4\nBeta,Sam,sb@example.org,\nBeta,Sam,sb2@example.org,\n"
)
MICROSOFT_FORMS = (
    "ID,Start time,Completion time,Email,Name,Team name\n"
    "1,5/1/30 9:00:00,5/1/30 9:01:00,za@example.org,Zoë Alpha,Bees\n"
    "2,5/1/30 9:02:00,5/1/30 9:03:00,sb@example.org,Sam Beta,Ants\n"
    "3,5/1/30 9:04:00,5/1/30 9:05:00,anonymous,Sam Beta,\n"
    "4,5/1/30 9:06:00,5/1/30 9:07:00,za@example.org,Zoë Alpha,Ants\n"
)
TYPED = (
    "Logic 2, spring\n\nName;Student number;Mail;Role\n"
    "Zoë Alpha;00417;za@example.org;Student\n"
    "Sam Beta;00418;sb@example.org;\n"
    "Sam Beta;;sb2@example.org;\n"
    "Lee Gamma;;lg@example.org;Teacher\n"
    "Total;3;;\n"
)

PUBLIC = "public_groups=true"
PRIVATE = ("Alpha", "Zoë", "Beta", "00417", "00418", "@example.org")


def workbook(**sheets):
    """Each sheet is a list of rows, or a dictionary of cells."""
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, content in sheets.items():
        sheet = book.create_sheet(name)
        for key in content:
            if isinstance(content, dict):
                sheet[key] = content[key]
            else:
                sheet.append(key)
    book.save(saved)
    return saved.getvalue()


def teams_of(tickets):
    """Each team's people by id or address."""
    return [
        [member["external_id"] or member["email"] for member in ticket["members"]]
        for ticket in tickets
    ]


def tokens_of(tickets):
    """The new ones, by their people's names."""
    people = (member for ticket in tickets for member in ticket["members"])
    return {member["name"]: member["token"] for member in people if member["token"]}


def as_form(fields):
    return aiohttp.FormData(fields, default_to_multipart=True)
