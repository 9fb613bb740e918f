PRAGMA application_id = 1095913025;
PRAGMA user_version = 3;
BEGIN TRANSACTION;
CREATE TABLE cohorts (
        family TEXT NOT NULL,
        name TEXT NOT NULL,
        role TEXT NOT NULL,
        seeds TEXT NOT NULL,
        created TEXT NOT NULL,
        PRIMARY KEY (family, name)
    );
CREATE TABLE decisions (
        lineup INTEGER NOT NULL REFERENCES lineups,
        seed INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs,
        number INTEGER NOT NULL,
        document BLOB NOT NULL,
        PRIMARY KEY (lineup, seed, run, number)
    );
CREATE TABLE failures (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        lineup INTEGER REFERENCES lineups,
        policy INTEGER,
        seed INTEGER,
        move INTEGER NOT NULL,
        kind TEXT NOT NULL,
        message TEXT NOT NULL,
        detail TEXT NOT NULL,
        command TEXT NOT NULL,
        retried INTEGER NOT NULL,
        created TEXT NOT NULL
    , seat INTEGER, forfeited INTEGER DEFAULT 0);
CREATE TABLE frozen (
        name TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        spec TEXT NOT NULL,
        recipe TEXT NOT NULL,
        created TEXT NOT NULL
    );
CREATE TABLE games (lineup INTEGER NOT NULL REFERENCES lineups,
        seed INTEGER NOT NULL,
        moves INTEGER NOT NULL,
        "end" TEXT NOT NULL,
        seats TEXT NOT NULL,
        played_by INTEGER NOT NULL,
        seal BLOB NOT NULL,
        metrics TEXT NOT NULL,
        opening TEXT,
        actions BLOB NOT NULL,
        work_used BLOB,
        notes BLOB,
        machine INTEGER, PRIMARY KEY (lineup, seed)) WITHOUT ROWID;
INSERT INTO "games" VALUES(1,0,2,'shown','[[0.0,1,0.0405977],[0.0,1,0.0000177]]',1,X'49B05111E19AB6D1','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,1,2,'shown','[[-1.0,1,0.000275],[1.0,1,2e-6]]',1,X'8295CAE9D7B2371D','{}',NULL,X'92810000810100',NULL,NULL,1);
INSERT INTO "games" VALUES(1,2,2,'shown','[[0.0,1,0.0001228],[0.0,1,6e-7]]',1,X'FCC71C1BB37C87CE','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,3,2,'shown','[[-2.0,1,0.0000858],[2.0,1,7e-7]]',1,X'301DD296FBD7FACC','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,4,2,'shown','[[0.0,1,0.0001226],[0.0,1,7e-7]]',1,X'14B9322F31CAD7F7','{}',NULL,X'92810000810100',NULL,NULL,1);
INSERT INTO "games" VALUES(1,5,2,'shown','[[0.0,1,0.0000723],[0.0,1,4e-7]]',1,X'4A1E92D5ABB441BB','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,6,2,'shown','[[0.0,1,0.0001985],[0.0,1,1.2e-6]]',1,X'0E808A81584050E9','{}',NULL,X'92810001810100',NULL,NULL,1);
INSERT INTO "games" VALUES(1,7,2,'shown','[[1.0,1,0.0001613],[-1.0,1,1.2e-6]]',1,X'57DAB5D7D78235B1','{}',NULL,X'92810000810100',NULL,NULL,1);
INSERT INTO "games" VALUES(1,8,2,'shown','[[-2.0,1,0.0001021],[2.0,1,1.2e-6]]',1,X'282A140086BCD5B2','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,9,2,'shown','[[0.0,1,0.0001318],[0.0,1,1e-6]]',1,X'190DD14E46DCA007','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,10,2,'shown','[[2.0,1,0.0001712],[-2.0,1,1e-6]]',1,X'3ECD61B4858187F1','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(1,11,2,'shown','[[-1.0,1,0.0001522],[1.0,1,7e-7]]',1,X'DE52F4EFFA05C811','{}',NULL,X'92810000810100',NULL,NULL,1);
INSERT INTO "games" VALUES(2,0,2,'shown','[[0.0,1,1.9e-6],[0.0,1,0.000237]]',1,X'F6F7E371A0250FE5','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,1,2,'shown','[[-3.0,1,1.5e-6],[3.0,1,0.0001945]]',1,X'75DFE87E2563E44C','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,2,2,'shown','[[0.0,1,9e-7],[0.0,1,0.0001274]]',1,X'D3051929C307B97E','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,3,2,'shown','[[-1.0,1,1e-6],[1.0,1,0.0000735]]',1,X'368ED7D1317C46A0','{}',NULL,X'92810000810100',NULL,NULL,1);
INSERT INTO "games" VALUES(2,4,2,'shown','[[0.0,1,5e-7],[0.0,1,0.0000622]]',1,X'4CAC2CB523617B96','{}',NULL,X'92810001810100',NULL,NULL,1);
INSERT INTO "games" VALUES(2,5,2,'shown','[[0.0,1,1.6e-6],[0.0,1,0.0012927]]',1,X'E44711ABE73768DD','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,6,2,'shown','[[0.0,1,1e-6],[0.0,1,0.0000748]]',1,X'52FB6D85EEA7A696','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,7,2,'shown','[[2.0,1,1.5e-6],[-2.0,1,0.0001029]]',1,X'C1E61C3A245852F4','{}',NULL,X'92810001810100',NULL,NULL,1);
INSERT INTO "games" VALUES(2,8,2,'shown','[[-3.0,1,5e-7],[3.0,1,0.0000665]]',1,X'A7B4939DCADD0CB2','{}',NULL,X'92810001810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,9,2,'shown','[[0.0,1,1.7e-6],[0.0,1,0.0001774]]',1,X'991498D6148BB8C8','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(2,10,2,'shown','[[2.0,1,4e-7],[-2.0,1,0.0000746]]',1,X'DBD7E8B2A564FE6D','{}',NULL,X'92810001810100',NULL,NULL,1);
INSERT INTO "games" VALUES(2,11,2,'shown','[[-2.0,1,1.6e-6],[2.0,1,0.0001589]]',1,X'FE749C8D78589BA6','{}',NULL,X'92810000810101',NULL,NULL,1);
INSERT INTO "games" VALUES(3,0,2,'shown','[[0.0,1,0.0997444,null,false,null,{},{"cost":0.25,"tokens":10.0}],[0.0,1,0.0000686]]',2,X'6EC101AC4E646071','{}',NULL,X'92810001810101',NULL,X'919400CB3FB988D9A5440000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,1,2,'shown','[[-3.0,1,0.0622863,null,false,null,{},{"cost":0.25,"tokens":10.0}],[3.0,1,0.0000638]]',2,X'9983F2E0A70532E0','{}',NULL,X'92810001810101',NULL,X'919400CB3FAFE3FE64180000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,2,2,'shown','[[0.0,1,0.073771,null,false,null,{},{"cost":0.25,"tokens":10.0}],[0.0,1,0.000063]]',2,X'3A79B515CCBCAFE6','{}',NULL,X'92810001810101',NULL,X'919400CB3FB2E2A84DB40000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,3,2,'shown','[[-2.0,1,0.0409951,null,false,null,{},{"cost":0.25,"tokens":10.0}],[2.0,1,0.0000716]]',2,X'208B05C096F3B8D6','{}',NULL,X'92810001810100',NULL,X'919400CB3FA4FD4F6DF00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,4,2,'shown','[[0.0,1,0.08443,null,false,null,{},{"cost":0.25,"tokens":10.0}],[0.0,1,0.0000546]]',2,X'CEABD5521A5DC5AF','{}',NULL,X'92810001810100',NULL,X'919400CB3FB59D3522A80000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,5,2,'shown','[[0.0,1,0.0814184,null,false,null,{},{"cost":0.25,"tokens":10.0}],[0.0,1,0.0000561]]',2,X'05E5E1BF36F95538','{}',NULL,X'92810001810101',NULL,X'919400CB3FB4D7D5A9EC0000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,6,2,'shown','[[0.0,1,0.0419999,null,false,null,{},{"cost":0.25,"tokens":10.0}],[0.0,1,0.0000633]]',2,X'2A8F1D343511E713','{}',NULL,X'92810001810101',NULL,X'919400CB3FA5810330F00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,7,2,'shown','[[2.0,1,0.151221,null,false,null,{},{"cost":0.25,"tokens":10.0}],[-2.0,1,0.0000536]]',2,X'65512163F57174CF','{}',NULL,X'92810001810100',NULL,X'919400CB3FC35B35F9C00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,8,2,'shown','[[-3.0,1,0.0140819,null,false,null,{},{"cost":0.25,"tokens":10.0}],[3.0,1,0.0000518]]',2,X'7695C74BEEFD18E8','{}',NULL,X'92810001810101',NULL,X'919400CB3F8CD6F7AF400000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,9,2,'shown','[[0.0,1,0.0086477,null,false,null,{},{"cost":0.25,"tokens":10.0}],[0.0,1,0.0000764]]',2,X'27E08B7776F7CA6A','{}',NULL,X'92810001810101',NULL,X'919400CB3F81B5E260E00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,10,2,'shown','[[2.0,1,0.007416,null,false,null,{},{"cost":0.25,"tokens":10.0}],[-2.0,1,0.0000573]]',2,X'31FDFD89AC803105','{}',NULL,X'92810001810100',NULL,X'919400CB3F7E6042B6000000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(3,11,2,'shown','[[-3.0,1,0.0033274,null,false,null,{},{"cost":0.25,"tokens":10.0}],[3.0,1,0.0000531]]',2,X'7C9D147680293434','{}',NULL,X'92810001810101',NULL,X'919400CB3F6B41FC68800000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,0,2,'shown','[[0.0,1,0.0001994],[0.0,1,0.0765182,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'BCB29A790C23354A','{}',NULL,X'92810001810101',NULL,X'919401CB3FB396B1CC840000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,1,2,'shown','[[-2.0,1,0.0000741],[2.0,1,0.0500074,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'71D7B459A453F6F8','{}',NULL,X'92810000810101',NULL,X'919401CB3FA99A9267F80000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,2,2,'shown','[[0.0,1,0.0000842],[0.0,1,0.0610411,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'6AEBE3524982DF2E','{}',NULL,X'92810001810101',NULL,X'919401CB3FAF40C67FE80000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,3,2,'shown','[[-2.0,1,0.0000861],[2.0,1,0.0970617,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'F2DF13BD253E77E8','{}',NULL,X'92810000810101',NULL,X'919401CB3FB8D9098F280000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,4,2,'shown','[[0.0,1,0.0000641],[0.0,1,0.072614,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'59A89D91587CEAA7','{}',NULL,X'92810000810101',NULL,X'919401CB3FB296D424540000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,5,2,'shown','[[0.0,1,0.0000782],[0.0,1,0.0639231,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'9C42EF0140844F7E','{}',NULL,X'92810000810101',NULL,X'919401CB3FB05D4381500000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,6,2,'shown','[[0.0,1,0.000077],[0.0,1,0.1626134,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'6E2D6927C2AA4994','{}',NULL,X'92810001810101',NULL,X'919401CB3FC4D083C86E0000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,7,2,'shown','[[2.0,1,0.0000741],[-2.0,1,0.1387143,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'943D02F91BE6B718','{}',NULL,X'92810000810101',NULL,X'919401CB3FC1C16377A00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,8,2,'shown','[[-2.0,1,0.0000554],[2.0,1,0.0095176,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'A8E86FAF962D6C18','{}',NULL,X'92810000810101',NULL,X'919401CB3F837DF5FA200000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,9,2,'shown','[[0.0,1,0.000053],[0.0,1,0.0079501,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'A61F67FD84DB4B7B','{}',NULL,X'92810000810101',NULL,X'919401CB3F804822BFA00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,10,2,'shown','[[2.0,1,0.0000791],[-2.0,1,0.0040388,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'4DD7AE5B18BBFD60','{}',NULL,X'92810000810101',NULL,X'919401CB3F708AF623C00000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(4,11,2,'shown','[[-2.0,1,0.0000481],[2.0,1,0.0027099,null,false,null,{},{"cost":0.25,"tokens":10.0}]]',2,X'26B88BC2AC3F58E3','{}',NULL,X'92810000810101',NULL,X'919401CB3F6632FE15800000C081A57265706C79A57261697365',1);
INSERT INTO "games" VALUES(5,400,1,'done','[[0.8286867357472258,1,0.0000445]]',4,X'824F8CBB97A44C2C','{"spent":1.1}',NULL,X'91CB3FF199999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(5,401,1,'done','[[0.043639227343369,1,0.0000403]]',4,X'C988295653F915EA','{"spent":1.1}',NULL,X'91CB3FF199999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(5,402,1,'done','[[1.2975610033638998,1,0.0000442]]',4,X'7F236828D3D4A224','{"spent":1.1}',NULL,X'91CB3FF199999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(5,403,1,'done','[[1.102057208455143,1,0.0000473]]',4,X'8259D9CD31C14636','{"spent":1.1}',NULL,X'91CB3FF199999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(6,400,1,'done','[[0.9286867357472257,1,0.0000602]]',4,X'E4B1F4CFED55B3C8','{"spent":1.2}',NULL,X'91CB3FF3333333333333',NULL,NULL,1);
INSERT INTO "games" VALUES(6,401,1,'done','[[0.14363922734336887,1,0.0000564]]',4,X'B2A3934E7AA63736','{"spent":1.2}',NULL,X'91CB3FF3333333333333',NULL,NULL,1);
INSERT INTO "games" VALUES(6,402,1,'done','[[1.3975610033638997,1,0.0000604]]',4,X'2316F7EDAD5B5B70','{"spent":1.2}',NULL,X'91CB3FF3333333333333',NULL,NULL,1);
INSERT INTO "games" VALUES(6,403,1,'done','[[1.2020572084551429,1,0.0000517]]',4,X'475385D321049A71','{"spent":1.2}',NULL,X'91CB3FF3333333333333',NULL,NULL,1);
INSERT INTO "games" VALUES(7,400,1,'done','[[2.828686735747226,1,0.0000466]]',4,X'7BAADD66BA91BAFC','{"spent":3.1}',NULL,X'91CB4008CCCCCCCCCCCD',NULL,NULL,1);
INSERT INTO "games" VALUES(7,401,1,'done','[[2.043639227343369,1,0.0000511]]',4,X'BB89741D8E051694','{"spent":3.1}',NULL,X'91CB4008CCCCCCCCCCCD',NULL,NULL,1);
INSERT INTO "games" VALUES(7,402,1,'done','[[3.2975610033639,1,0.0000462]]',4,X'7989D3FEF6E6A082','{"spent":3.1}',NULL,X'91CB4008CCCCCCCCCCCD',NULL,NULL,1);
INSERT INTO "games" VALUES(7,403,1,'done','[[3.1020572084551428,1,0.0000431]]',4,X'7277BAB6F8F78F05','{"spent":3.1}',NULL,X'91CB4008CCCCCCCCCCCD',NULL,NULL,1);
INSERT INTO "games" VALUES(8,400,1,'done','[[2.928686735747226,1,0.0000912]]',4,X'39E25183D54B045E','{"spent":3.2}',NULL,X'91CB400999999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(8,401,1,'done','[[2.1436392273433693,1,0.0000596]]',4,X'124EDF28DCF2345A','{"spent":3.2}',NULL,X'91CB400999999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(8,402,1,'done','[[3.3975610033639,1,0.0000615]]',4,X'8084C79A8DECCA7E','{"spent":3.2}',NULL,X'91CB400999999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(8,403,1,'done','[[3.202057208455143,1,0.0000621]]',4,X'B0991AB2F5DD33BE','{"spent":3.2}',NULL,X'91CB400999999999999A',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492032,1,'done','[[2.6908419609451197,1,0.0000353]]',7,X'A7D182247EE51B92','{"spent":4.226250252835358}',NULL,X'91CB4010E7AE25728EF2',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492033,1,'done','[[3.7375773269435597,1,0.0000154]]',7,X'FDED1F789479D7D7','{"spent":5.344932750187773}',NULL,X'91CB401561360D0580D8',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492034,1,'done','[[2.1883508395849476,1,0.0000202]]',7,X'54D7AF08200BF703','{"spent":2.0183007216973987}',NULL,X'91CB4000257AD94977DC',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492035,1,'done','[[1.0686867626509298,1,3.6e-6]]',7,X'D9F229971B3C7074','{"spent":1.5014953090798864}',NULL,X'91CB3FF8061FF1F98744',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492036,1,'done','[[2.7625029957391285,1,3.2e-6]]',7,X'AA1A76A3273BDE22','{"spent":2.3288684828743484}',NULL,X'91CB4002A185CC950B30',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492037,1,'done','[[3.130785553700171,1,3.5e-6]]',7,X'85C1863893F435F1','{"spent":3.2067510564118433}',NULL,X'91CB4009A76D190D9E59',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492038,1,'done','[[4.5990975236907445,1,0.0000157]]',7,X'8690E42DD217517C','{"spent":4.351889293276636}',NULL,X'91CB40116855AAB9BE29',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492039,1,'done','[[6.450229475563864,1,4.4e-6]]',7,X'4E3F79A0B2DFB9FA','{"spent":4.707434469835106}',NULL,X'91CB4012D469B3A004FF',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492040,1,'done','[[2.32286264758306,1,9.9e-6]]',7,X'C1233AC3FF834CB1','{"spent":3.503169116499323}',NULL,X'91CB400C067D879DC642',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492041,1,'done','[[2.2689955573490543,1,3.5e-6]]',7,X'B7AD4699EF379363','{"spent":3.0648019048482933}',NULL,X'91CB400884B6DC7055DC',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492042,1,'done','[[1.4007397805721535,1,0.00001]]',7,X'1E8ACA68C4959524','{"spent":1.741409942623387}',NULL,X'91CB3FFBDCD0AC07F26B',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492043,1,'done','[[2.905372661756535,1,2.9e-6]]',7,X'38B282433EAD04D2','{"spent":3.626185423228993}',NULL,X'91CB400D026D80D000E9',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492044,1,'done','[[2.4726144824133827,1,2.6e-6]]',7,X'79C649E3826B0A89','{"spent":3.2835088586364036}',NULL,X'91CB400A44A04ADFC1D3',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492045,1,'done','[[5.180485645038331,1,0.0000158]]',7,X'D69F47DFFED4D5DE','{"spent":2.9530570032333188}',NULL,X'91CB40079FDC59A0E310',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492046,1,'done','[[1.2227179068174319,1,2.8e-6]]',7,X'1B9DD7166373792C','{"spent":1.9498208797638672}',NULL,X'91CB3FFF327760FA4CD5',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492047,1,'done','[[4.242314226177661,1,0.0000123]]',7,X'E63E20226E3EB97A','{"spent":3.564550966934126}',NULL,X'91CB400C84334C1F420C',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492048,1,'done','[[1.678774532923088,1,2.9e-6]]',7,X'B457C5E9C4B8B8DA','{"spent":2.6770036222472338}',NULL,X'91CB40056A80E0069A6F',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492049,1,'done','[[2.821832817832969,1,0.0000144]]',7,X'F78155D5943F68E6','{"spent":2.5101111117327948}',NULL,X'91CB400414B52271BF9A',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492050,1,'done','[[4.579777043504772,1,0.0000142]]',7,X'77CE46D208A17D09','{"spent":3.1370173367208194}',NULL,X'91CB4009189C8BA19B86',NULL,NULL,1);
INSERT INTO "games" VALUES(11,2104492051,1,'done','[[4.67941696138683,1,0.0000115]]',7,X'2348853E1893037B','{"spent":5.444886052384355}',NULL,X'91CB4015C7903595BFD8',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492032,1,'done','[[-3.2380671568046333,1,0.000033]]',7,X'30D6815D08C83F84','{"spent":1.702658864914395}',NULL,X'91CBBFFB3E1738D0D435',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492033,1,'done','[[-1.0842262758243417,1,0.0000164]]',7,X'0A150207997DDB29','{"spent":0.5231291474198718}',NULL,X'91CB3FE0BD7956781638',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492034,1,'done','[[-0.8490633130707886,1,0.0000178]]',7,X'E468A2CB5797C887','{"spent":1.0191134309583374}',NULL,X'91CBBFF04E49E28E162C',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492035,1,'done','[[-0.3515739969220154,1,4.7e-6]]',7,X'3D8C00DF214A598A','{"spent":0.08123454950694117}',NULL,X'91CB3FB4CBC9957006E6',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492036,1,'done','[[0.43650378643651155,1,2.6e-6]]',7,X'C2A4617ACB7F256B','{"spent":0.0028692735717315526}',NULL,X'91CB3F67814D84EC7477',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492037,1,'done','[[0.6715716188683479,1,2.7e-6]]',7,X'ECA9C432AADB2E20','{"spent":0.7475371215800203}',NULL,X'91CB3FE7EBD2F8376DE1',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492038,1,'done','[[0.26038390156518315,1,0.0000259]]',7,X'222A630033486A9E','{"spent":0.013175671151074743}',NULL,X'91CB3F8AFBD8A592E034',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492039,1,'done','[[0.6038213876034173,1,5.2e-6]]',7,X'85C11FA29935295B','{"spent":1.1389736181253403}',NULL,X'91CBBFF2393C668DAE9C',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492040,1,'done','[[0.15114130364777356,1,3e-6]]',7,X'B4B63A66B6973CA0','{"spent":1.3314477725640368}',NULL,X'91CB3FF54D9C2DF7E9D1',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492041,1,'done','[[-2.176145273237607,1,2.9e-6]]',7,X'D6D3C7905E1BE35C','{"spent":1.3803389257383682}',NULL,X'91CBBFF615DE44F712B2',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492042,1,'done','[[-0.7360598733223913,1,0.000015]]',7,X'732BAC13A0BEEB3D','{"spent":0.3953897112711577}',NULL,X'91CBBFD94E10A5C56887',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492043,1,'done','[[-0.7206928621245202,1,3e-6]]',7,X'FF2D42136439353B','{"spent":0.00011989934793776227}',NULL,X'91CB3F1F6E4F1CE19E2F',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492044,1,'done','[[0.37635822717179,1,2.3e-6]]',7,X'9F7FFF96BC6FA117','{"spent":1.187252603394811}',NULL,X'91CB3FF2FEFC95FABEC2',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492045,1,'done','[[2.3483531473990795,1,0.0000148]]',7,X'759B278554A730FB','{"spent":0.12092450559406773}',NULL,X'91CB3FBEF4E88CCFBDCE',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492046,1,'done','[[1.7347959438008176,1,3.6e-6]]',7,X'E810E9B1AC6DE5E8','{"spent":2.461898916747253}',NULL,X'91CB4003B1F80F2BE5F2',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492047,1,'done','[[0.6616348439133978,1,0.000014]]',7,X'F41168AB8BD58C00','{"spent":0.016128415330136932}',NULL,X'91CBBF9083F7A1845852',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492048,1,'done','[[0.3401244449497599,1,3.3e-6]]',7,X'5DA825F738E7A0EC','{"spent":1.3383535342739055}',NULL,X'91CB3FF569E56543143B',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492049,1,'done','[[0.43126926277089633,1,0.0000148]]',7,X'8AD9E3B31A0BEAF3','{"spent":0.11954755667072207}',NULL,X'91CB3FBE9AAB2E37AB53',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492050,1,'done','[[0.7013001049515328,1,0.0000143]]',7,X'4CF9EB1FA20D6BA0','{"spent":0.7414596018324198}',NULL,X'91CBBFE7BA097CA59D14',NULL,NULL,1);
INSERT INTO "games" VALUES(12,2104492051,1,'done','[[-0.7540576085748478,1,0.000012]]',7,X'ADC98E405108C955','{"spent":0.01141148242267696}',NULL,X'91CB3F875EE73E6F2876',NULL,NULL,1);
CREATE TABLE "games_2" (
        lineup INTEGER NOT NULL REFERENCES lineups,
        seed INTEGER NOT NULL,
        score REAL NOT NULL,
        moves INTEGER NOT NULL,
        "end" TEXT NOT NULL,
        moves_0 INTEGER NOT NULL,
        work_0 INTEGER,
        work_1 INTEGER,
        seconds_0 REAL NOT NULL,
        seconds_1 REAL NOT NULL,
        metrics TEXT NOT NULL,
        actions BLOB NOT NULL,
        work_used BLOB,
        opening TEXT,
        seal BLOB NOT NULL, seats TEXT, notes BLOB, played_by INTEGER,
        PRIMARY KEY (lineup, seed)
    ) WITHOUT ROWID;
CREATE TABLE imported_scores (fingerprint TEXT NOT NULL, seeds TEXT NOT NULL, scores TEXT NOT NULL, PRIMARY KEY (fingerprint)) WITHOUT ROWID;
INSERT INTO "imported_scores" VALUES('2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d','null','[0.5]');
INSERT INTO "imported_scores" VALUES('5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02','null','[1.5]');
CREATE TABLE inputs (
            lineup INTEGER NOT NULL REFERENCES lineups,
            fingerprint TEXT NOT NULL,
            kind TEXT NOT NULL,
            name TEXT NOT NULL,
            version TEXT NOT NULL,
            PRIMARY KEY (lineup, fingerprint, kind, name, version)
        ) WITHOUT ROWID;
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(1,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(1,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(1,'','library','arena','4');
INSERT INTO "inputs" VALUES(1,'','library','cloudpickle','3.1.3');
INSERT INTO "inputs" VALUES(1,'','library','librt','0.17.0');
INSERT INTO "inputs" VALUES(1,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(1,'','library','mypy_extensions','1.2.0');
INSERT INTO "inputs" VALUES(1,'','library','numpy','2.4.6');
INSERT INTO "inputs" VALUES(1,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(1,'','library','psutil','7.2.2');
INSERT INTO "inputs" VALUES(1,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(1,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(2,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(2,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(2,'','library','arena','4');
INSERT INTO "inputs" VALUES(2,'','library','cloudpickle','3.1.3');
INSERT INTO "inputs" VALUES(2,'','library','librt','0.17.0');
INSERT INTO "inputs" VALUES(2,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(2,'','library','mypy_extensions','1.2.0');
INSERT INTO "inputs" VALUES(2,'','library','numpy','2.4.6');
INSERT INTO "inputs" VALUES(2,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(2,'','library','psutil','7.2.2');
INSERT INTO "inputs" VALUES(2,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(2,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(3,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(3,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(3,'','library','arena','4');
INSERT INTO "inputs" VALUES(3,'','library','greenlet','3.5.6');
INSERT INTO "inputs" VALUES(3,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(3,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(3,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(3,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(4,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(4,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(4,'','library','arena','4');
INSERT INTO "inputs" VALUES(4,'','library','greenlet','3.5.6');
INSERT INTO "inputs" VALUES(4,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(4,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(4,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(4,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(5,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(5,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(5,'','library','arena','4');
INSERT INTO "inputs" VALUES(5,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(5,'','library','numpy','2.4.6');
INSERT INTO "inputs" VALUES(5,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(5,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(5,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(6,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(6,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(6,'','library','arena','4');
INSERT INTO "inputs" VALUES(6,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(6,'','library','numpy','2.4.6');
INSERT INTO "inputs" VALUES(6,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(6,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(6,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(7,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(7,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(7,'','library','arena','4');
INSERT INTO "inputs" VALUES(7,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(7,'','library','numpy','2.4.6');
INSERT INTO "inputs" VALUES(7,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(7,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(7,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(8,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(8,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(8,'','library','arena','4');
INSERT INTO "inputs" VALUES(8,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(8,'','library','numpy','2.4.6');
INSERT INTO "inputs" VALUES(8,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(8,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(8,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(11,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(11,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(11,'','library','arena','4');
INSERT INTO "inputs" VALUES(11,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(11,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(11,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(11,'','library','typing_extensions','4.16.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_champion_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_chess_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_example_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_gymnasium_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_llm_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_openspiel_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_pettingzoo_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_referee_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___arena_textarena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','__editable___probe_arena_0_3_0_finder','0.3.0');
INSERT INTO "inputs" VALUES(12,'','library','_distutils_hack','84.2.1');
INSERT INTO "inputs" VALUES(12,'','library','_sysconfigdata__linux_x86_64-linux-gnu','missing');
INSERT INTO "inputs" VALUES(12,'','library','arena','4');
INSERT INTO "inputs" VALUES(12,'','library','msgspec','0.23.0');
INSERT INTO "inputs" VALUES(12,'','library','pluggy','1.7.0');
INSERT INTO "inputs" VALUES(12,'','library','python','3.11.7');
INSERT INTO "inputs" VALUES(12,'','library','typing_extensions','4.16.0');
CREATE TABLE lineups (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL,
        shared INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs
    );
INSERT INTO "lineups" VALUES(1,'7f6aff53a2cb294fca3d79e507dc8b3ae33fff8e729b7c2dc9f3337558d91312',1,1);
INSERT INTO "lineups" VALUES(2,'14421526a2072ac9185d7567f45d39add0323ec992815c59230b835e06b354b0',1,1);
INSERT INTO "lineups" VALUES(3,'523cb78909c683d9c7336ce30a6c5b863ace000f871db048aac6494fe6220716',0,2);
INSERT INTO "lineups" VALUES(4,'649a893d126a9bda423b1ae1f44b4525778a973f6a54a1427c3d0484aa53daf9',0,2);
INSERT INTO "lineups" VALUES(5,'1765775fc3b565dafa686a0113d827f71ce42adfddc95c03ca9302bf658cf494',1,4);
INSERT INTO "lineups" VALUES(6,'325c51e265ca580f53e42bee074dbdb6e5ca9f9554581197ddd7940a9dc93551',1,4);
INSERT INTO "lineups" VALUES(7,'f9a7c35fe195d160eab19a1aab59196fe2499121576edac3b636b06bf7a31390',1,4);
INSERT INTO "lineups" VALUES(8,'0b3a0c6c56878d947c412ca1060501bc0c6d5b86b12a8dad2c8f60baea691acc',1,4);
INSERT INTO "lineups" VALUES(9,'c241c1ed16abb09c204f2536a98a68cf30e5f2a9036ba1814478175af71f1bbe',0,6);
INSERT INTO "lineups" VALUES(10,'de892fd7d5c493d08a8e16aaa770e253aaca506f1b4fdfbe6def78369b999cd3',0,6);
INSERT INTO "lineups" VALUES(11,'92da8d2e6499fc355400d45eb179e0cb6fad40fca07014ce24d3d17c1d2246be',1,7);
INSERT INTO "lineups" VALUES(12,'2e7a22740a68f0106ea03a5b8497de2bf454d3713daedc76544ef4cd0a0cd0e7',1,7);
INSERT INTO "lineups" VALUES(13,'d2b38818461bf72953683ec85b668976efc9f05e3d422931e4e0c229640381fb',1,10);
CREATE TABLE luck (lineup INTEGER NOT NULL REFERENCES lineups,
        model TEXT NOT NULL,
        seed INTEGER NOT NULL,
        points TEXT NOT NULL,
        seconds REAL NOT NULL,
        seal BLOB NOT NULL, PRIMARY KEY (lineup, model, seed)) WITHOUT ROWID;
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',0,'[-0.208333333333,0.208333333333]',6.13296869996702298521e-02,X'65F47085FDA0C2CD');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',1,'[-1.208333333333,1.208333333333]',9.39239998842822387814e-04,X'E60653A2F3CD18A3');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',2,'[-0.208333333333,0.208333333333]',1.81664000047021545469e-03,X'7EFF2BD8B2CB23DF');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',3,'[-2.208333333333,2.208333333333]',5.27787000464741140604e-04,X'F007C8F554A07B37');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',4,'[-0.208333333333,0.208333333333]',5.30141001945594325661e-04,X'9F1E1DCB001A200C');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',5,'[-0.208333333333,0.208333333333]',4.64602999272756278514e-04,X'D6F9E1B3B309FF43');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',6,'[-0.208333333333,0.208333333333]',8.96828001714311540126e-04,X'0BF15D163F5A33A3');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',7,'[0.791666666667,-0.791666666667]',1.82508199941366910934e-03,X'8C225869A49AC6BE');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',8,'[-2.208333333333,2.208333333333]',2.53939799949876032769e-03,X'8DF4A3E13D9717BE');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',9,'[-0.208333333333,0.208333333333]',0.000705973001458915,X'4D2946907875403A');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',10,'[1.791666666666,-1.791666666666]',0.000849536998430267,X'6328BAACB84980AD');
INSERT INTO "luck" VALUES(1,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',11,'[-1.208333333334,1.208333333334]',2.51912699968670494854e-03,X'04F33BA3F5D0CF4E');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',0,'[0.208333333333,-0.208333333333]',8.44623699958901852369e-03,X'BA98093BF7D07108');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',1,'[-2.791666666667,2.791666666667]',2.08023300001514144241e-03,X'1028242BFAB3D9E3');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',2,'[0.208333333333,-0.208333333333]',3.83572099963203072547e-03,X'D01896CE5B1602D6');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',3,'[-0.7916666666659999,0.7916666666659999]',6.00896000833017751574e-04,X'7E1CAA562CBD52DA');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',4,'[0.208333333333,-0.208333333333]',4.70490998850436881184e-04,X'2B1D192B48645DB4');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',5,'[0.208333333333,-0.208333333333]',8.7486499978695064783e-04,X'AEC9602219852BBD');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',6,'[0.208333333333,-0.208333333333]',5.12234000052558258175e-03,X'94E7F1F4AC5EF669');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',7,'[2.208333333333,-2.208333333333]',7.27294998796423897147e-04,X'A0D2F7FED50C350A');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',8,'[-2.791666666667,2.791666666667]',4.33035998867126181721e-04,X'1A66C34ED6AF0E80');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',9,'[0.208333333333,-0.208333333333]',6.66905001708073541522e-04,X'5528B591E49656AF');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',10,'[2.208333333334,-2.208333333334]',0.000592684002185706,X'DB8DAFB5C4C755AE');
INSERT INTO "luck" VALUES(2,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',11,'[-1.791666666666,1.791666666666]',7.0403999779955483973e-04,X'B6BDA20483E4D92D');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',0,'[0.0,0.0]',1.30364239994378294795e-02,X'7CA02C063241143A');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',1,'[-2.0,2.0]',6.14696000411640852689e-04,X'0F3C907636BAE295');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',2,'[0.0,0.0]',3.86486997740576043725e-04,X'87A83645CD301DB1');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',3,'[-1.0,1.0]',0.00065998500213027,X'585315C9C29DA476');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',4,'[0.0,0.0]',4.86886001453967764973e-04,X'3D570D9431DB86D1');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',5,'[0.0,0.0]',4.38294002378825098276e-04,X'3D857AAF5F8DF1DD');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',6,'[0.0,0.0]',3.66476997442077845335e-04,X'7E7767F6C5805789');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',7,'[1.333333333333,-1.333333333333]',3.57453001925023272633e-04,X'87B5EDE5BE253406');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',8,'[-2.0,2.0]',3.98734999180305749177e-04,X'F325FF5F956BEA9F');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',9,'[0.0,0.0]',4.67156998638529330492e-04,X'5A111E9F75D1B6B3');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',10,'[1.666666666667,-1.666666666667]',3.96991999878082424402e-04,X'1ECAECF6996F33C2');
INSERT INTO "luck" VALUES(3,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',11,'[-2.333333333333,2.333333333333]',6.12944000749848783016e-04,X'D6415DD0A757A943');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',0,'[0.0,0.0]',3.69348900130717083811e-03,X'7C46597F65ED9667');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',1,'[-2.0,2.0]',4.29301002441206946969e-04,X'F3A67124640496E2');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',2,'[0.0,0.0]',1.19367499792133457958e-03,X'09D6C351B79EED7D');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',3,'[-1.666666666667,1.666666666667]',5.01727998198475688695e-04,X'57F45BA802CF0CE9');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',4,'[0.0,0.0]',4.23071000113850459456e-04,X'E28F9362ADC21639');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',5,'[0.0,0.0]',6.55587999062845483422e-04,X'5CD5DD7A6FAC01D4');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',6,'[0.0,0.0]',7.68907000747276470065e-04,X'C5E7019D70DFB319');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',7,'[1.0,-1.0]',3.86536001315107569098e-04,X'BC54F56A372DF39E');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',8,'[-2.0,2.0]',3.18925001920433714985e-04,X'96841409E6532F32');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',9,'[0.0,0.0]',4.56170000688871368765e-04,X'DF7E02BAD12EAECA');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',10,'[1.333333333333,-1.333333333333]',3.64262999937636777758e-04,X'32C4DD8A5006E745');
INSERT INTO "luck" VALUES(4,'aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',11,'[-1.666666666667,1.666666666667]',3.96281000575982034206e-04,X'EDFB907659D26945');
CREATE TABLE "luck_2" (
        lineup INTEGER NOT NULL,
        model TEXT NOT NULL,
        seed INTEGER NOT NULL,
        points REAL NOT NULL,
        seconds REAL NOT NULL,
        seal BLOB NOT NULL,
        PRIMARY KEY (lineup, model, seed),
        FOREIGN KEY (lineup, seed) REFERENCES "games_2"
    ) WITHOUT ROWID;
CREATE TABLE machines (id INTEGER NOT NULL,
        name TEXT NOT NULL,
        processor TEXT NOT NULL,
        clock_scale REAL NOT NULL, PRIMARY KEY (id)) WITHOUT ROWID;
INSERT INTO "machines" VALUES(1,'laptop','AMD EPYC',1.0);
CREATE TABLE progress (run INTEGER PRIMARY KEY REFERENCES runs, document TEXT NOT NULL);
INSERT INTO "progress" VALUES(1,'{"progress":{"games":0,"planned":24},"estimate":null}');
INSERT INTO "progress" VALUES(2,'{"progress":{"games":0,"planned":24},"estimate":null}');
CREATE TABLE queue (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL UNIQUE REFERENCES runs,
        state TEXT NOT NULL,
        priority INTEGER NOT NULL,
        owner TEXT NOT NULL,
        watches TEXT,
        error TEXT,
        created TEXT NOT NULL,
        request TEXT NOT NULL,
        folder TEXT NOT NULL,
        recipes TEXT NOT NULL
    );
INSERT INTO "queue" VALUES(1,10,'queued',0,'owner',NULL,NULL,'2027-01-02T13:52:58Z','{"submission":{"command":"match","subjects":["bid(level=2)","bid"],"options":{"game":"dice","seeds":"0:8"},"priority":null,"owner":"owner"},"request":{"game":"dice","seeds":"0:8","command":"match","subjects":["bid(level=2)","bid"]},"home":"/tmp/project"}','.','{}');
CREATE TABLE registrations (
        hash TEXT PRIMARY KEY,
        kind TEXT NOT NULL,
        document TEXT NOT NULL,
        created TEXT NOT NULL
    );
INSERT INTO "registrations" VALUES('b933a1b68a75e11c144f653d5b5d66d9ef146fe81eb9cd913fc0ebe5b64dc15d','match','{"kind":"match","design":{"parts":[{"game":"93a5dc402c116836beff442d64d0e5095ae0e2ab641154313781d3fe52250a07","policies":[["fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0","states",1.0],["000675779b68ce3cfa1d440c58979ccaf692e3060e5b46236360b5c2a043400c",null,1.0]],"field":[],"score_range":null,"luck":["aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3",true],"suite":null,"limits":{"max_moves":1000000},"gauntlet":false}],"paired":true,"pooled":false,"gates":["lower(delta.adjusted_score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[[0,12]],"asked":null}','2027-01-02T13:52:43Z');
INSERT INTO "registrations" VALUES('db46c9b56ada9d2c1c90cdd3fcfecd436d9cb89ff585f2fe264a905b54a187b2','match','{"kind":"match","design":{"parts":[{"game":"93a5dc402c116836beff442d64d0e5095ae0e2ab641154313781d3fe52250a07","policies":[["b38d38ed70d0f04ba2612948a24afa65ef1d7b05f0fedd5868ecd1cdeed43f5e","remote",1.0],["fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0","states",1.0]],"field":[],"score_range":null,"luck":["aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3",true],"suite":null,"limits":{"max_moves":1000000,"forfeit":-3.0,"rival_score":3.0,"bad_answers_only":true},"gauntlet":false}],"paired":true,"pooled":false,"gates":["lower(delta.adjusted_score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[[0,12]],"asked":null}','2027-01-02T13:52:47Z');
INSERT INTO "registrations" VALUES('d45990ffbc8f29a7aa12343725ab7f7d627b0ec966986a5170f6a7dd7cc22daa','comparison','{"kind":"comparison","design":{"parts":[{"game":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","policies":[["f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","learner@1/1",1.0],["ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","learner@1/2",1.0],["398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","learner@3/1",1.0],["8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","learner@3/2",1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":2000},"gauntlet":false}],"paired":false,"pooled":true,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":"history of learner","absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":true},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[],"asked":[[[400,4]]]}','2027-01-02T13:52:49Z');
INSERT INTO "registrations" VALUES('1cb2d67f6385910a444219d622bdc80e6d3fc0e625957f80f6b93fa615e19b0c','tournament','{"kind":"tournament","design":{"parts":[{"game":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","policies":[["f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","learner@1/1",1.0],["ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","learner@1/2",1.0],["398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","learner@3/1",1.0],["8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","learner@3/2",1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":2000},"gauntlet":false}],"paired":false,"pooled":false,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":"history of learner","absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":["d45990ffbc8f.1","dice"],"seeds":[[400,4]],"asked":null}','2027-01-02T13:52:49Z');
INSERT INTO "registrations" VALUES('95288610f2887c190bb105d00566cd36921c50d5cbf3f003f7faaadcf1604e4c','import','{"kind":"import","design":{"parts":[{"game":"9b74ef9a54ba44d155c8a6658b9ac2537bd5466c2096f583665021dfb916fb4a","policies":[["2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d","paper/1",1.0],["5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02","paper/2",1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":1000000},"gauntlet":false}],"paired":false,"pooled":true,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":{"source":"scores.csv","content":"e3670fe7b3dc69f6cd3b49a7b4d5aeec5a234be2002f4e59d90761d6c09aea0f"},"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[],"asked":[[[9223372036854775806,1]]]}','2027-01-02T13:52:50Z');
INSERT INTO "registrations" VALUES('57a78b1711435e31128c4fcbf4830fb0c40b86709e0f14fdd5da2f3d5b45a148','tournament','{"kind":"tournament","design":{"parts":[{"game":"9b74ef9a54ba44d155c8a6658b9ac2537bd5466c2096f583665021dfb916fb4a","policies":[["2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d","paper/1",1.0],["5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02","paper/2",1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":1000000},"gauntlet":false}],"paired":false,"pooled":false,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":{"source":"scores.csv","content":"e3670fe7b3dc69f6cd3b49a7b4d5aeec5a234be2002f4e59d90761d6c09aea0f"},"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":["95288610f288.1","dice"],"seeds":[[9223372036854775806,1]],"asked":null}','2027-01-02T13:52:50Z');
INSERT INTO "registrations" VALUES('542b34bd815e1f697105e5e42d20cb8d9c135efa2e585961cd6c28810c395ce0','match','{"kind":"match","design":{"parts":[{"game":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","policies":[["b50b24eaee0ef5cf2d2a131a611fa8e33e7cbd01a25267b966d00dd0ca50d3ac",null,1.0],["3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c",null,1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":2000},"gauntlet":false}],"paired":true,"pooled":false,"gates":["lower(delta.score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[[2104492032,20]],"asked":null}','2027-01-02T13:52:51Z');
INSERT INTO "registrations" VALUES('95341c808a4d2ab5f791da0aa51e7b8b3436796baf0f0a73e30f4bbca7af6623','comparison','{"kind":"comparison","design":{"parts":[{"game":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","policies":[["398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","learner@3/1",1.0],["8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","learner@3/2",1.0],["f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","learner@1/1",1.0],["ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","learner@1/2",1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":2000},"gauntlet":false}],"paired":true,"pooled":true,"gates":["lower(improvement(delta.score)) > 0.5"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[],"asked":[[[400,4]]]}','2027-01-02T13:52:53Z');
INSERT INTO "registrations" VALUES('3fb2fc65cfc7db3b3386edc96a27545c983f8e3dad051a0af760184dd59e5c68','tournament','{"kind":"tournament","design":{"parts":[{"game":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","policies":[["398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","learner@3/1",1.0],["8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","learner@3/2",1.0],["f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","learner@1/1",1.0],["ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","learner@1/2",1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":2000},"gauntlet":false}],"paired":false,"pooled":false,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":["95341c808a4d.1","dice"],"seeds":[[400,4]],"asked":null}','2027-01-02T13:52:53Z');
INSERT INTO "registrations" VALUES('557df8681c306894693652d94b00f1fd6dfe16c4222428876b3eb19f52fedafc','match','{"kind":"match","design":{"parts":[{"game":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","policies":[["59e2a19e67d03c9be7ca156166d69d15d3c10ee42140049e7b1e55248e1961bb",null,1.0],["3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c",null,1.0]],"field":[],"score_range":null,"luck":null,"suite":null,"limits":{"max_moves":2000},"gauntlet":false}],"paired":true,"pooled":false,"gates":["lower(delta.score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":null,"chosen_from":1,"imported":null,"in_order":false},"tables":"cf1cbb66a638b4860a516671fb74850e6ccf787fe6c4c8d29e9c04efe880bd05","plan":{},"step":null,"seeds":[[0,8]],"asked":null}','2027-01-02T13:52:58Z');
CREATE TABLE requests (id INTEGER NOT NULL,
        run INTEGER NOT NULL REFERENCES runs,
        roster TEXT,
        document TEXT,
        created TEXT NOT NULL, PRIMARY KEY (id)) WITHOUT ROWID;
INSERT INTO "requests" VALUES(1,1,NULL,'{"game":"game.py:HighCard","seeds":"0:12","luck":true,"workers":1,"command":"match","subjects":["states.py","random"]}','2027-01-02T13:52:43Z');
INSERT INTO "requests" VALUES(2,2,NULL,'{"game":"game.py:HighCard","seeds":"0:12","luck":true,"workers":1,"command":"match","subjects":["remote.py","states.py"]}','2027-01-02T13:52:47Z');
INSERT INTO "requests" VALUES(3,3,'history of learner','{"game":"dice","seeds":"400:4","command":"history","subjects":["learner"],"roster":"series.toml"}','2027-01-02T13:52:49Z');
INSERT INTO "requests" VALUES(4,5,NULL,'{"command":"import","subjects":["scores.csv"]}','2027-01-02T13:52:50Z');
INSERT INTO "requests" VALUES(5,7,NULL,'{"game":"dice","cohort":"validation:20","command":"match","subjects":["bid(level=3)","bid"]}','2027-01-02T13:52:51Z');
INSERT INTO "requests" VALUES(6,8,NULL,'{"game":"dice","seeds":"400:4","command":"match","subjects":["learner@3","learner@1"],"roster":"series.toml"}','2027-01-02T13:52:53Z');
INSERT INTO "requests" VALUES(7,10,NULL,'{"game":"dice","seeds":"0:8","command":"match","subjects":["bid(level=2)","bid"]}','2027-01-02T13:52:58Z');
CREATE TABLE retries (
        run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        created TEXT NOT NULL,
        PRIMARY KEY (run, round)
    );
CREATE TABLE run_facts (run INTEGER NOT NULL REFERENCES runs,
        format INTEGER NOT NULL,
        root INTEGER NOT NULL REFERENCES runs,
        step TEXT,
        title TEXT NOT NULL,
        game TEXT NOT NULL,
        cohort TEXT NOT NULL,
        luck_model TEXT,
        luck_fit INTEGER NOT NULL, PRIMARY KEY (run)) WITHOUT ROWID;
INSERT INTO "run_facts" VALUES(1,3,1,NULL,'states vs random','game.py:HighCard','0:12','aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',0);
INSERT INTO "run_facts" VALUES(2,3,2,NULL,'remote vs states','game.py:HighCard','0:12','aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3',1);
INSERT INTO "run_facts" VALUES(3,3,3,NULL,'History of learner','dice','400:4',NULL,0);
INSERT INTO "run_facts" VALUES(4,3,3,'dice','learner@1, learner@3','dice','400:4',NULL,0);
INSERT INTO "run_facts" VALUES(5,3,5,NULL,'paper','dice','unpaired',NULL,0);
INSERT INTO "run_facts" VALUES(6,3,5,'dice','paper','dice','unpaired',NULL,0);
INSERT INTO "run_facts" VALUES(7,3,7,NULL,'bid(level=3) vs bid','dice','validation:20',NULL,0);
INSERT INTO "run_facts" VALUES(8,3,8,NULL,'learner@3 vs learner@1','dice','400:4',NULL,0);
INSERT INTO "run_facts" VALUES(9,3,8,'dice','learner@3, learner@1','dice','400:4',NULL,0);
INSERT INTO "run_facts" VALUES(10,3,10,NULL,'bid(level=2) vs bid','dice','0:8',NULL,0);
CREATE TABLE run_lineups (
        run INTEGER NOT NULL REFERENCES runs,
        slot INTEGER NOT NULL,
        lineup INTEGER NOT NULL REFERENCES lineups,
        policy_0 INTEGER NOT NULL,
        policy_1 INTEGER, policies TEXT,
        PRIMARY KEY (run, slot)
    ) WITHOUT ROWID;
CREATE TABLE run_seeds (
        run INTEGER NOT NULL REFERENCES runs,
        purpose TEXT NOT NULL,
        position INTEGER NOT NULL,
        first INTEGER NOT NULL,
        count INTEGER NOT NULL,
        PRIMARY KEY (run, purpose, position)
    ) WITHOUT ROWID;
INSERT INTO "run_seeds" VALUES(1,'look',0,0,12);
INSERT INTO "run_seeds" VALUES(1,'play',0,0,12);
INSERT INTO "run_seeds" VALUES(2,'look',0,0,12);
INSERT INTO "run_seeds" VALUES(2,'play',0,0,12);
INSERT INTO "run_seeds" VALUES(4,'look',0,400,4);
INSERT INTO "run_seeds" VALUES(4,'play',0,400,4);
INSERT INTO "run_seeds" VALUES(6,'look',0,9223372036854775806,1);
INSERT INTO "run_seeds" VALUES(6,'play',0,9223372036854775806,1);
INSERT INTO "run_seeds" VALUES(7,'look',0,2104492032,20);
INSERT INTO "run_seeds" VALUES(7,'play',0,2104492032,20);
INSERT INTO "run_seeds" VALUES(9,'look',0,400,4);
INSERT INTO "run_seeds" VALUES(9,'play',0,400,4);
INSERT INTO "run_seeds" VALUES(10,'look',0,0,8);
INSERT INTO "run_seeds" VALUES(10,'play',0,0,8);
CREATE TABLE run_sides (run INTEGER NOT NULL REFERENCES runs,
        place INTEGER NOT NULL,
        policy TEXT NOT NULL,
        side TEXT NOT NULL,
        member TEXT,
        spec TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        role TEXT NOT NULL,
        odds REAL NOT NULL,
        series TEXT,
        commit_id TEXT,
        subject TEXT, PRIMARY KEY (run, place)) WITHOUT ROWID;
INSERT INTO "run_sides" VALUES(1,0,'states','states',NULL,'states.py','fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0','candidate',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(1,1,'random','random',NULL,'random','000675779b68ce3cfa1d440c58979ccaf692e3060e5b46236360b5c2a043400c','baseline',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(2,0,'remote','remote',NULL,'remote.py','b38d38ed70d0f04ba2612948a24afa65ef1d7b05f0fedd5868ecd1cdeed43f5e','candidate',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(2,1,'states','states',NULL,'states.py','fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0','baseline',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(3,0,'learner@1/1','learner@1','1','runs/1/1.py','f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(3,1,'learner@1/2','learner@1','2','runs/2/1.py','ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(3,2,'learner@3/1','learner@3','1','runs/1/3.py','398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(3,3,'learner@3/2','learner@3','2','runs/2/3.py','8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(4,0,'learner@1/1','learner@1','1','runs/1/1.py','f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(4,1,'learner@1/2','learner@1','2','runs/2/1.py','ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(4,2,'learner@3/1','learner@3','1','runs/1/3.py','398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(4,3,'learner@3/2','learner@3','2','runs/2/3.py','8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929','entrant',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(5,0,'paper/1','paper','1','paper/1','2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d','entrant',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(5,1,'paper/2','paper','2','paper/2','5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02','entrant',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(6,0,'paper/1','paper','1','paper/1','2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d','entrant',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(6,1,'paper/2','paper','2','paper/2','5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02','entrant',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(7,0,'bid(level=3)','bid(level=3)',NULL,'bid(level=3)','b50b24eaee0ef5cf2d2a131a611fa8e33e7cbd01a25267b966d00dd0ca50d3ac','candidate',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(7,1,'bid','bid',NULL,'bid','3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c','baseline',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(8,0,'learner@3/1','learner@3','1','runs/1/3.py','398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449','candidate',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(8,1,'learner@3/2','learner@3','2','runs/2/3.py','8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929','candidate',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(8,2,'learner@1/1','learner@1','1','runs/1/1.py','f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14','baseline',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(8,3,'learner@1/2','learner@1','2','runs/2/1.py','ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1','baseline',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(9,0,'learner@3/1','learner@3','1','runs/1/3.py','398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449','candidate',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(9,1,'learner@3/2','learner@3','2','runs/2/3.py','8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929','candidate',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(9,2,'learner@1/1','learner@1','1','runs/1/1.py','f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14','baseline',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(9,3,'learner@1/2','learner@1','2','runs/2/1.py','ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1','baseline',1.0,'learner',NULL,NULL);
INSERT INTO "run_sides" VALUES(10,0,'bid(level=2)','bid(level=2)',NULL,'bid(level=2)','59e2a19e67d03c9be7ca156166d69d15d3c10ee42140049e7b1e55248e1961bb','candidate',1.0,NULL,NULL,NULL);
INSERT INTO "run_sides" VALUES(10,1,'bid','bid',NULL,'bid','3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c','baseline',1.0,NULL,NULL,NULL);
CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        registration TEXT NOT NULL REFERENCES registrations,
        attempt INTEGER NOT NULL,
        request TEXT NOT NULL,
        family TEXT NOT NULL,
        parent INTEGER REFERENCES runs,
        details TEXT NOT NULL,
        created TEXT NOT NULL,
        arena_version TEXT NOT NULL,
        seal TEXT NOT NULL,
        UNIQUE (registration, attempt)
    );
INSERT INTO "runs" VALUES(1,'b933a1b68a75.1','b933a1b68a75e11c144f653d5b5d66d9ef146fe81eb9cd913fc0ebe5b64dc15d',1,'c911a446ca19c7c10063b9f918059f7d2ceedd11c9779c2c24e20ebd38233994','game',NULL,'{"design":{"parts":[{"game":{"label":"game.py:HighCard","spec":"game.py:HighCard","fingerprint":"93a5dc402c116836beff442d64d0e5095ae0e2ab641154313781d3fe52250a07","recipe":{"type":"recipe","kind":"game","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/game.py","members":{"":{"path":"/tmp/project/game.py","sha256":"96b4c232294e69a1b307921c0bd4e926b5c22a9bce9619715420412b881e6fac"}},"prefix":"","suffix":":HighCard","typed":false,"word":"","installed":false,"roots":["/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":2,"metrics":[],"max_moves":1000000,"deterministic":true,"openings":null,"seed_bits":63,"family":"game","scoring":"points","score_range":[-3.0,3.0],"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":"chance"},"policies":[{"label":"states.py","spec":"states.py","fingerprint":"fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/states.py","members":{"":{"path":"/tmp/project/states.py","sha256":"3272ba98e4bbdfea81d89b462187f5252b02b969e0e59ed33ec610dbd1ec6808"}},"prefix":"","suffix":":probabilities","typed":false,"word":"","installed":false,"roots":["/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":true,"charges":["cost","tokens"]},"name":"states","role":"candidate","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null},{"label":"random","spec":"random","fingerprint":"000675779b68ce3cfa1d440c58979ccaf692e3060e5b46236360b5c2a043400c","recipe":{"type":"recipe","kind":"policy","name":"random","entry":"builtin_policies.plugin","parameters":{},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":true,"charges":[]},"name":null,"role":"baseline","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":{"label":"rollouts","spec":"rollouts","fingerprint":"aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3","recipe":{"type":"recipe","kind":"evaluator","name":"rollouts","entry":"arena.bundled","parameters":{"policy":null,"steps":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":true,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]}},"luck_fit":true,"luck_is_exact":true,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"0:12","pool":{"spans":[[0,12]]},"count":12,"open":false},"limits":{"max_moves":1000000},"gauntlet":false,"tables":[],"one_way":false}],"paired":true,"pooled":false,"gates":["lower(delta.adjusted_score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":{"label":"exploratory","reason":"these seeds are reusable; only validation or final seeds confirm"},"candidates_tried":1,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":25,"predecessor":null,"warnings":[]}','2027-01-02T13:52:43Z','0.3.0','95896864c6fb4fbc');
INSERT INTO "runs" VALUES(2,'db46c9b56ada.1','db46c9b56ada9d2c1c90cdd3fcfecd436d9cb89ff585f2fe264a905b54a187b2',1,'bf3806068d141a56593e82284c2317b92365779b3565ebab1bbb0f0d991600f5','game',NULL,'{"design":{"parts":[{"game":{"label":"game.py:HighCard","spec":"game.py:HighCard","fingerprint":"93a5dc402c116836beff442d64d0e5095ae0e2ab641154313781d3fe52250a07","recipe":{"type":"recipe","kind":"game","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/game.py","members":{"":{"path":"/tmp/project/game.py","sha256":"96b4c232294e69a1b307921c0bd4e926b5c22a9bce9619715420412b881e6fac"}},"prefix":"","suffix":":HighCard","typed":false,"word":"","installed":false,"roots":["/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":2,"metrics":[],"max_moves":1000000,"deterministic":true,"openings":null,"seed_bits":63,"family":"game","scoring":"points","score_range":[-3.0,3.0],"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":"chance"},"policies":[{"label":"remote.py","spec":"remote.py","fingerprint":"b38d38ed70d0f04ba2612948a24afa65ef1d7b05f0fedd5868ecd1cdeed43f5e","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/remote.py","members":{"":{"path":"/tmp/project/remote.py","sha256":"36e28b726a006edd992fe07482a85e41fd25a7abb7de0d00f1ac99030637c16c"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":false,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":true,"states":false,"charges":["cost","tokens"]},"name":"remote","role":"candidate","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null},{"label":"states.py","spec":"states.py","fingerprint":"fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/states.py","members":{"":{"path":"/tmp/project/states.py","sha256":"3272ba98e4bbdfea81d89b462187f5252b02b969e0e59ed33ec610dbd1ec6808"}},"prefix":"","suffix":":probabilities","typed":false,"word":"","installed":false,"roots":["/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":true,"charges":["cost","tokens"]},"name":"states","role":"baseline","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":{"label":"rollouts","spec":"rollouts","fingerprint":"aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3","recipe":{"type":"recipe","kind":"evaluator","name":"rollouts","entry":"arena.bundled","parameters":{"policy":null,"steps":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":true,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]}},"luck_fit":true,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"0:12","pool":{"spans":[[0,12]]},"count":12,"open":false},"limits":{"max_moves":1000000,"forfeit":-3.0,"rival_score":3.0,"bad_answers_only":true},"gauntlet":false,"tables":[],"one_way":false}],"paired":true,"pooled":false,"gates":["lower(delta.adjusted_score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":{"label":"exploratory","reason":"these seeds are reusable; only validation or final seeds confirm"},"candidates_tried":2,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":26,"predecessor":null,"warnings":[]}','2027-01-02T13:52:47Z','0.3.0','79d03c38cf529312');
INSERT INTO "runs" VALUES(3,'d45990ffbc8f.1','d45990ffbc8f29a7aa12343725ab7f7d627b0ec966986a5170f6a7dd7cc22daa',1,'d45990ffbc8f29a7aa12343725ab7f7d627b0ec966986a5170f6a7dd7cc22daa','dice',NULL,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","recipe":{"type":"recipe","kind":"game","name":"dice","entry":"toys","parameters":{"noise":1.0,"length":1,"breaks_on":-1,"nan_on":-1},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":["spent"],"max_moves":2000,"deterministic":true,"openings":null,"seed_bits":63,"family":"dice","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":""},"policies":[{"label":"runs/1/1.py","spec":"runs/1/1.py","fingerprint":"f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/1.py","members":{"":{"path":"/tmp/project/runs/1/1.py","sha256":"f917033d359d1adbd5315897dc37aeb64d571702a1c64f2f541fee3e04835535"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/1","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null},{"label":"runs/2/1.py","spec":"runs/2/1.py","fingerprint":"ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/1.py","members":{"":{"path":"/tmp/project/runs/2/1.py","sha256":"d64c95ed803cf52a7c5574b7fdcc4ac120809a512e48e91dd12185e33125c365"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/2","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null},{"label":"runs/1/3.py","spec":"runs/1/3.py","fingerprint":"398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/3.py","members":{"":{"path":"/tmp/project/runs/1/3.py","sha256":"6f9aef6b05afe47946833a99ba4ac9b382b0cff3eb3183d33e940aca7ef17f66"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/1","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null},{"label":"runs/2/3.py","spec":"runs/2/3.py","fingerprint":"8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/3.py","members":{"":{"path":"/tmp/project/runs/2/3.py","sha256":"c78dd2e28073ff6b88cd776596fc7f388df9656240941a66bc8dc4c72d217db8"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/2","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"400:4","pool":{"spans":[[400,4]]},"count":4,"open":false},"limits":{"max_moves":2000},"gauntlet":false,"tables":[],"one_way":false}],"paired":false,"pooled":true,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":"history of learner","absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":true},"home":"/tmp/project","evidence":null,"candidates_tried":0,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":48,"predecessor":null,"warnings":[]}','2027-01-02T13:52:49Z','0.3.0','c87ad0ae7b93c3dc');
INSERT INTO "runs" VALUES(4,'1cb2d67f6385.1','1cb2d67f6385910a444219d622bdc80e6d3fc0e625957f80f6b93fa615e19b0c',1,'a5be9fe3c87f805fc5e4d203a7277323e559562a8211d840ad08b85fc973bd26','dice',3,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","recipe":{"type":"recipe","kind":"game","name":"dice","entry":"toys","parameters":{"noise":1.0,"length":1,"breaks_on":-1,"nan_on":-1},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":["spent"],"max_moves":2000,"deterministic":true,"openings":null,"seed_bits":63,"family":"dice","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":""},"policies":[{"label":"runs/1/1.py","spec":"runs/1/1.py","fingerprint":"f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/1.py","members":{"":{"path":"/tmp/project/runs/1/1.py","sha256":"f917033d359d1adbd5315897dc37aeb64d571702a1c64f2f541fee3e04835535"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/1","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null},{"label":"runs/2/1.py","spec":"runs/2/1.py","fingerprint":"ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/1.py","members":{"":{"path":"/tmp/project/runs/2/1.py","sha256":"d64c95ed803cf52a7c5574b7fdcc4ac120809a512e48e91dd12185e33125c365"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/2","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null},{"label":"runs/1/3.py","spec":"runs/1/3.py","fingerprint":"398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/3.py","members":{"":{"path":"/tmp/project/runs/1/3.py","sha256":"6f9aef6b05afe47946833a99ba4ac9b382b0cff3eb3183d33e940aca7ef17f66"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/1","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null},{"label":"runs/2/3.py","spec":"runs/2/3.py","fingerprint":"8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/3.py","members":{"":{"path":"/tmp/project/runs/2/3.py","sha256":"c78dd2e28073ff6b88cd776596fc7f388df9656240941a66bc8dc4c72d217db8"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/2","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"400:4","pool":{"spans":[[400,4]]},"count":4,"open":false},"limits":{"max_moves":2000},"gauntlet":false,"tables":[],"one_way":false}],"paired":false,"pooled":false,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":"history of learner","absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":{"label":"exploratory","reason":"these seeds are reusable; only validation or final seeds confirm"},"candidates_tried":0,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":null,"predecessor":null,"warnings":[]}','2027-01-02T13:52:49Z','0.3.0','633f0edd3a4d495e');
INSERT INTO "runs" VALUES(5,'95288610f288.1','95288610f2887c190bb105d00566cd36921c50d5cbf3f003f7faaadcf1604e4c',1,'95288610f2887c190bb105d00566cd36921c50d5cbf3f003f7faaadcf1604e4c','import',NULL,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"9b74ef9a54ba44d155c8a6658b9ac2537bd5466c2096f583665021dfb916fb4a","recipe":{"type":"recipe","kind":"game","name":"imported","entry":"arena","parameters":{"name":"dice"},"code":1,"files":[],"cwd":"/","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":[],"max_moves":1000000,"deterministic":false,"openings":null,"seed_bits":63,"family":"import","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":false,"global_generators":true,"constant_sum":null,"has_wide_seeds":false,"luck":""},"policies":[{"label":"paper/1","spec":"paper/1","fingerprint":"2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d","recipe":{"type":"recipe","kind":"policy","name":"imported","entry":"arena","parameters":{"key":"d71d59acebba0472350db17eb0071fa5a7fa0f6a2a99719a28e628a523f3b770.0.0.0","scores":"34c07fc52e0efae855017ccc79706922556bff2a63f38b831d13acaa1fef164a"},"code":1,"files":[],"cwd":"/","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":false,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":"paper/1","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"paper","entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":"scores.csv"},{"label":"paper/2","spec":"paper/2","fingerprint":"5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02","recipe":{"type":"recipe","kind":"policy","name":"imported","entry":"arena","parameters":{"key":"d71d59acebba0472350db17eb0071fa5a7fa0f6a2a99719a28e628a523f3b770.0.0.1","scores":"89a6b42f3ddaf8bf0f7d932c0dd68336b8526f0de67bd47a6905fdcae7d96d4d"},"code":1,"files":[],"cwd":"/","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":false,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":"paper/2","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"paper","entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":"scores.csv"}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"unpaired","pool":{"spans":[[9223372036854775806,1]]},"count":1,"open":false},"limits":{"max_moves":1000000},"gauntlet":false,"tables":[],"one_way":false}],"paired":false,"pooled":true,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":{"source":"scores.csv","content":"e3670fe7b3dc69f6cd3b49a7b4d5aeec5a234be2002f4e59d90761d6c09aea0f"},"in_order":false},"home":"/tmp/project","evidence":null,"candidates_tried":0,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":0,"predecessor":null,"warnings":[]}','2027-01-02T13:52:50Z','0.3.0','19c17e578dac7a4c');
INSERT INTO "runs" VALUES(6,'57a78b171143.1','57a78b1711435e31128c4fcbf4830fb0c40b86709e0f14fdd5da2f3d5b45a148',1,'3d8b939063c193c5bf5b3308b636717fa1d22ac5eb625118410bf18c5b76f5ab','import',5,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"9b74ef9a54ba44d155c8a6658b9ac2537bd5466c2096f583665021dfb916fb4a","recipe":{"type":"recipe","kind":"game","name":"imported","entry":"arena","parameters":{"name":"dice"},"code":1,"files":[],"cwd":"/","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":[],"max_moves":1000000,"deterministic":false,"openings":null,"seed_bits":63,"family":"import","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":false,"global_generators":true,"constant_sum":null,"has_wide_seeds":false,"luck":""},"policies":[{"label":"paper/1","spec":"paper/1","fingerprint":"2f3de9f2b6c53d1a37ef34a5410c8857b52e3951e876ec37c06fd1577263031d","recipe":{"type":"recipe","kind":"policy","name":"imported","entry":"arena","parameters":{"key":"d71d59acebba0472350db17eb0071fa5a7fa0f6a2a99719a28e628a523f3b770.0.0.0","scores":"34c07fc52e0efae855017ccc79706922556bff2a63f38b831d13acaa1fef164a"},"code":1,"files":[],"cwd":"/","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":false,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":"paper/1","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"paper","entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":"scores.csv"},{"label":"paper/2","spec":"paper/2","fingerprint":"5e265ac49c45cdaebc052be39cfcfcf351e687850fbe5f69bc1800741cfd9e02","recipe":{"type":"recipe","kind":"policy","name":"imported","entry":"arena","parameters":{"key":"d71d59acebba0472350db17eb0071fa5a7fa0f6a2a99719a28e628a523f3b770.0.0.1","scores":"89a6b42f3ddaf8bf0f7d932c0dd68336b8526f0de67bd47a6905fdcae7d96d4d"},"code":1,"files":[],"cwd":"/","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":false,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":"paper/2","role":"entrant","odds":1.0,"copied":false,"anew":false,"group":"paper","entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":"scores.csv"}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"unpaired","pool":{"spans":[[9223372036854775806,1]]},"count":1,"open":false},"limits":{"max_moves":1000000},"gauntlet":false,"tables":[],"one_way":false}],"paired":false,"pooled":false,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":{"source":"scores.csv","content":"e3670fe7b3dc69f6cd3b49a7b4d5aeec5a234be2002f4e59d90761d6c09aea0f"},"in_order":false},"home":"/tmp/project","evidence":{"label":"exploratory","reason":"these results were imported from scores.csv, and not registered first"},"candidates_tried":0,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":null,"predecessor":null,"warnings":[]}','2027-01-02T13:52:50Z','0.3.0','34c28118a3eed9f2');
INSERT INTO "runs" VALUES(7,'542b34bd815e.1','542b34bd815e1f697105e5e42d20cb8d9c135efa2e585961cd6c28810c395ce0',1,'832ea21550479da7bf91c2bc896c00c93ee701c63023cf9eda95db0913f90494','dice',NULL,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","recipe":{"type":"recipe","kind":"game","name":"dice","entry":"toys","parameters":{"noise":1.0,"length":1,"breaks_on":-1,"nan_on":-1},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":["spent"],"max_moves":2000,"deterministic":true,"openings":null,"seed_bits":63,"family":"dice","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":""},"policies":[{"label":"bid(level=3)","spec":"bid(level=3)","fingerprint":"b50b24eaee0ef5cf2d2a131a611fa8e33e7cbd01a25267b966d00dd0ca50d3ac","recipe":{"type":"recipe","kind":"policy","name":"bid","entry":"toys","parameters":{"level":3.0,"noise":1.0,"pause":0.0,"trained":-1,"exact":true,"peeks":false},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":null,"role":"candidate","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null},{"label":"bid","spec":"bid","fingerprint":"3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c","recipe":{"type":"recipe","kind":"policy","name":"bid","entry":"toys","parameters":{"level":0.0,"noise":1.0,"pause":0.0,"trained":-1,"exact":true,"peeks":false},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":null,"role":"baseline","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"validation:20","pool":{"spans":[[2104492032,16777216],[4503599627370496,4503599627370496]]},"count":20,"open":true},"limits":{"max_moves":2000},"gauntlet":false,"tables":[],"one_way":false}],"paired":true,"pooled":false,"gates":["lower(delta.score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":{"label":"confirmatory","reason":"nobody had seen these seeds when the run was registered"},"candidates_tried":1,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":192,"predecessor":null,"warnings":[]}','2027-01-02T13:52:51Z','0.3.0','6d0bc22c721f3b56');
INSERT INTO "runs" VALUES(8,'95341c808a4d.1','95341c808a4d2ab5f791da0aa51e7b8b3436796baf0f0a73e30f4bbca7af6623',1,'95341c808a4d2ab5f791da0aa51e7b8b3436796baf0f0a73e30f4bbca7af6623','dice',NULL,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","recipe":{"type":"recipe","kind":"game","name":"dice","entry":"toys","parameters":{"noise":1.0,"length":1,"breaks_on":-1,"nan_on":-1},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":["spent"],"max_moves":2000,"deterministic":true,"openings":null,"seed_bits":63,"family":"dice","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":""},"policies":[{"label":"runs/1/3.py","spec":"runs/1/3.py","fingerprint":"398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/3.py","members":{"":{"path":"/tmp/project/runs/1/3.py","sha256":"6f9aef6b05afe47946833a99ba4ac9b382b0cff3eb3183d33e940aca7ef17f66"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/1","role":"candidate","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null},{"label":"runs/2/3.py","spec":"runs/2/3.py","fingerprint":"8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/3.py","members":{"":{"path":"/tmp/project/runs/2/3.py","sha256":"c78dd2e28073ff6b88cd776596fc7f388df9656240941a66bc8dc4c72d217db8"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/2","role":"candidate","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null},{"label":"runs/1/1.py","spec":"runs/1/1.py","fingerprint":"f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/1.py","members":{"":{"path":"/tmp/project/runs/1/1.py","sha256":"f917033d359d1adbd5315897dc37aeb64d571702a1c64f2f541fee3e04835535"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/1","role":"baseline","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null},{"label":"runs/2/1.py","spec":"runs/2/1.py","fingerprint":"ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/1.py","members":{"":{"path":"/tmp/project/runs/2/1.py","sha256":"d64c95ed803cf52a7c5574b7fdcc4ac120809a512e48e91dd12185e33125c365"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/2","role":"baseline","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"400:4","pool":{"spans":[[400,4]]},"count":4,"open":false},"limits":{"max_moves":2000},"gauntlet":false,"tables":[],"one_way":false}],"paired":true,"pooled":true,"gates":["lower(improvement(delta.score)) > 0.5"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":null,"candidates_tried":2,"earlier_confirmations":[],"attempt":1,"chosen_from":2,"practice_games":56,"predecessor":null,"warnings":[]}','2027-01-02T13:52:53Z','0.3.0','2be5651dcb0bcda7');
INSERT INTO "runs" VALUES(9,'3fb2fc65cfc7.1','3fb2fc65cfc7db3b3386edc96a27545c983f8e3dad051a0af760184dd59e5c68',1,'2fe67fdd6aa4f2108fc9f6e665a536534634db8602929b1d952c61bc9f613e45','dice',8,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","recipe":{"type":"recipe","kind":"game","name":"dice","entry":"toys","parameters":{"noise":1.0,"length":1,"breaks_on":-1,"nan_on":-1},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":["spent"],"max_moves":2000,"deterministic":true,"openings":null,"seed_bits":63,"family":"dice","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":""},"policies":[{"label":"runs/1/3.py","spec":"runs/1/3.py","fingerprint":"398d5deb5461135b2ba664f376c77910c8de523aa269e8e4cbbd7b15d56c0449","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/3.py","members":{"":{"path":"/tmp/project/runs/1/3.py","sha256":"6f9aef6b05afe47946833a99ba4ac9b382b0cff3eb3183d33e940aca7ef17f66"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/1","role":"candidate","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null},{"label":"runs/2/3.py","spec":"runs/2/3.py","fingerprint":"8dc9518016da3dbe64d74b93c475c3b9c245a598a0197b5b6b83a341a3bf0929","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/3.py","members":{"":{"path":"/tmp/project/runs/2/3.py","sha256":"c78dd2e28073ff6b88cd776596fc7f388df9656240941a66bc8dc4c72d217db8"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@3_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@3/2","role":"candidate","odds":1.0,"copied":false,"anew":false,"group":"learner@3","entry":null,"variant_of":null,"series":"learner","step":3,"commit":null,"scores_from":null},{"label":"runs/1/1.py","spec":"runs/1/1.py","fingerprint":"f2e64777bd843e1594d88e9d407c55a5bd5ba65902a7268441900e4f051b3f14","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/1/1.py","members":{"":{"path":"/tmp/project/runs/1/1.py","sha256":"f917033d359d1adbd5315897dc37aeb64d571702a1c64f2f541fee3e04835535"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/1","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_1.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/1","role":"baseline","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null},{"label":"runs/2/1.py","spec":"runs/2/1.py","fingerprint":"ef9a7184dab7e747752c02929cc1bc70af5b0d17abf71e292e699652a7b8e6a1","recipe":{"type":"recipe","kind":"policy","name":"python","entry":"arena.bundled","parameters":{"target":{"type":"files","path":"/tmp/project/runs/2/1.py","members":{"":{"path":"/tmp/project/runs/2/1.py","sha256":"d64c95ed803cf52a7c5574b7fdcc4ac120809a512e48e91dd12185e33125c365"}},"prefix":"","suffix":":act","typed":false,"word":"","installed":false,"roots":["/tmp/project/runs/2","/tmp/project"],"scratch":false},"args":null},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":"/tmp/project/arena.db.logs/learner@1_2.log","quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":false,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":["cost","tokens"]},"name":"learner@1/2","role":"baseline","odds":1.0,"copied":false,"anew":false,"group":"learner@1","entry":null,"variant_of":null,"series":"learner","step":1,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"400:4","pool":{"spans":[[400,4]]},"count":4,"open":false},"limits":{"max_moves":2000},"gauntlet":false,"tables":[],"one_way":false}],"paired":false,"pooled":false,"gates":[],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":{"label":"exploratory","reason":"these seeds are reusable; only validation or final seeds confirm"},"candidates_tried":0,"earlier_confirmations":[],"attempt":1,"chosen_from":1,"practice_games":null,"predecessor":null,"warnings":[]}','2027-01-02T13:52:53Z','0.3.0','a8ca7ee87b851f55');
INSERT INTO "runs" VALUES(10,'557df8681c30.1','557df8681c306894693652d94b00f1fd6dfe16c4222428876b3eb19f52fedafc',1,'12fc9d2ff9d5750a7e349a0a79c4b1a09e890c9563111ad0bfc518d317488ab2','dice',NULL,'{"design":{"parts":[{"game":{"label":"dice","spec":"dice","fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","recipe":{"type":"recipe","kind":"game","name":"dice","entry":"toys","parameters":{"noise":1.0,"length":1,"breaks_on":-1,"nan_on":-1},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"seats":1,"metrics":["spent"],"max_moves":2000,"deterministic":true,"openings":null,"seed_bits":63,"family":"dice","scoring":"points","score_range":null,"names_openings":false,"perfect_information":false,"program":"program","has_moves":true,"global_generators":true,"constant_sum":true,"has_wide_seeds":true,"luck":""},"policies":[{"label":"bid(level=2)","spec":"bid(level=2)","fingerprint":"59e2a19e67d03c9be7ca156166d69d15d3c10ee42140049e7b1e55248e1961bb","recipe":{"type":"recipe","kind":"policy","name":"bid","entry":"toys","parameters":{"level":2.0,"noise":1.0,"pause":0.0,"trained":-1,"exact":true,"peeks":false},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":null,"role":"candidate","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null},{"label":"bid","spec":"bid","fingerprint":"3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c","recipe":{"type":"recipe","kind":"policy","name":"bid","entry":"toys","parameters":{"level":0.0,"noise":1.0,"pause":0.0,"trained":-1,"exact":true,"peeks":false},"code":1,"files":[],"cwd":"/tmp/project","sandbox":null,"log":null,"quota":null},"traits":{"games":[],"deterministic":true,"metered":null,"reads_hidden":false,"trained_on":[],"training_known":true,"warnings":[],"needs_budget":false,"checks_game":false,"threads":1,"tunables":{},"batch_size":null,"waits":false,"states":false,"charges":[]},"name":null,"role":"baseline","odds":1.0,"copied":false,"anew":false,"group":null,"entry":null,"variant_of":null,"series":null,"step":null,"commit":null,"scores_from":null}],"field":[],"score_range":null,"luck_model":null,"luck_fit":false,"luck_is_exact":false,"name":null,"low":0.0,"high":1.0,"seeds":{"label":"0:8","pool":{"spans":[[0,8]]},"count":8,"open":false},"limits":{"max_moves":2000},"gauntlet":false,"tables":[],"one_way":false}],"paired":true,"pooled":false,"gates":["lower(delta.score) > 0"],"objectives":[],"sprt":null,"head_to_head":false,"trust_work":false,"games_each":null,"roster":null,"absent":[],"round":null,"dropped":[],"chosen_from":1,"imported":null,"in_order":false},"home":"/tmp/project","evidence":{"label":"exploratory","reason":"these seeds are reusable; only validation or final seeds confirm"},"candidates_tried":1,"earlier_confirmations":["542b34bd815e.1"],"attempt":1,"chosen_from":1,"practice_games":48,"predecessor":null,"warnings":[]}','2027-01-02T13:52:58Z','0.3.0','1d84a5442323b9b3');
CREATE TABLE seatings (run INTEGER NOT NULL REFERENCES runs,
        slot INTEGER NOT NULL,
        lineup INTEGER NOT NULL REFERENCES lineups,
        policies TEXT NOT NULL,
        repeated INTEGER NOT NULL, PRIMARY KEY (run, slot)) WITHOUT ROWID;
INSERT INTO "seatings" VALUES(1,0,1,'[0,1]',0);
INSERT INTO "seatings" VALUES(1,1,2,'[1,0]',0);
INSERT INTO "seatings" VALUES(2,0,3,'[0,1]',0);
INSERT INTO "seatings" VALUES(2,1,4,'[1,0]',0);
INSERT INTO "seatings" VALUES(4,0,5,'[0]',0);
INSERT INTO "seatings" VALUES(4,1,6,'[1]',0);
INSERT INTO "seatings" VALUES(4,2,7,'[2]',0);
INSERT INTO "seatings" VALUES(4,3,8,'[3]',0);
INSERT INTO "seatings" VALUES(6,0,9,'[0]',0);
INSERT INTO "seatings" VALUES(6,1,10,'[1]',0);
INSERT INTO "seatings" VALUES(7,0,11,'[0]',0);
INSERT INTO "seatings" VALUES(7,1,12,'[1]',0);
INSERT INTO "seatings" VALUES(9,0,7,'[0]',0);
INSERT INTO "seatings" VALUES(9,1,8,'[1]',0);
INSERT INTO "seatings" VALUES(9,2,5,'[2]',0);
INSERT INTO "seatings" VALUES(9,3,6,'[3]',0);
INSERT INTO "seatings" VALUES(10,0,13,'[0]',0);
INSERT INTO "seatings" VALUES(10,1,12,'[1]',0);
CREATE TABLE spending (
        run INTEGER NOT NULL REFERENCES runs,
        name TEXT NOT NULL,
        amount REAL NOT NULL,
        PRIMARY KEY (run, name)
    );
INSERT INTO "spending" VALUES(2,'cost',6.25);
INSERT INTO "spending" VALUES(2,'tokens',250.0);
CREATE TABLE verdict_seals (run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        seal TEXT NOT NULL, PRIMARY KEY (run, round)) WITHOUT ROWID;
INSERT INTO "verdict_seals" VALUES(1,0,'93c6d42b6fb344f1');
INSERT INTO "verdict_seals" VALUES(2,0,'8bb43bc312538678');
INSERT INTO "verdict_seals" VALUES(3,0,'256ea21f6e586dfa');
INSERT INTO "verdict_seals" VALUES(4,0,'8d8028567ec379d7');
INSERT INTO "verdict_seals" VALUES(5,0,'49869a48d962f1f0');
INSERT INTO "verdict_seals" VALUES(6,0,'c5caba83a4e6c971');
INSERT INTO "verdict_seals" VALUES(7,0,'dfb3b9f77ee33e7e');
INSERT INTO "verdict_seals" VALUES(8,0,'010681d6e75765ac');
INSERT INTO "verdict_seals" VALUES(9,0,'c0401213843b0fae');
CREATE TABLE verdicts (
        run INTEGER NOT NULL REFERENCES runs,
        round INTEGER NOT NULL,
        verdict TEXT NOT NULL,
        seeds_used INTEGER,
        document TEXT NOT NULL,
        created TEXT NOT NULL,
        arena_version TEXT NOT NULL, method INTEGER DEFAULT 1,
        PRIMARY KEY (run, round)
    );
INSERT INTO "verdicts" VALUES(1,0,'pass',NULL,'{"run":"b933a1b68a75.1","verdict":"pass","evidence":"exploratory","evidence_reason":"these seeds are reusable; only validation or final seeds confirm","failures":[],"registration":"b933a1b68a75e11c144f653d5b5d66d9ef146fe81eb9cd913fc0ebe5b64dc15d","registered":"2027-01-02T13:52:43Z","reused_games":0,"practice_games":25,"spent":{},"attempt":1,"chosen_from":1,"pairs":12,"block_games":2,"gates":[{"gate":"lower(delta.adjusted_score) > 0","passed":true,"verdict":"pass","left":0.4166666445737807,"right":0.0,"error_control":true,"assumed":{"adjusted_score":{"low":-0.20833333333400006,"high":0.20833333333400006,"source":"exact"}}}],"candidate":{"spec":"states.py","fingerprint":"fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0","name":"states","label":"states","odds":1.0,"commit":null,"subject":null,"reads_hidden":false,"metered":false,"mean_score":0.08333333333333333,"median_score":0.0,"sd_score":0.4174235549683609,"mean_moves":2.0,"capped":0,"time_losses":0,"forfeits":0,"retries":0,"wins":null,"draws":null,"losses":null,"work_per_move":null,"ms_per_move":1.8681541666666668,"mean_adjusted_score":0.20833333333320833,"sd_adjusted_score":0.0,"luck_ms_per_move":4.1457827499774185,"charges":{}},"baseline":{"spec":"random","fingerprint":"000675779b68ce3cfa1d440c58979ccaf692e3060e5b46236360b5c2a043400c","name":null,"label":"random","odds":1.0,"commit":null,"subject":null,"reads_hidden":false,"metered":false,"mean_score":-0.08333333333333333,"median_score":0.0,"sd_score":0.4174235549683609,"mean_moves":2.0,"capped":0,"time_losses":0,"forfeits":0,"retries":0,"wins":null,"draws":null,"losses":null,"work_per_move":null,"ms_per_move":0.0017708333333333332,"mean_adjusted_score":-0.20833333333320833,"sd_adjusted_score":0.0,"luck_ms_per_move":4.1457827499774185,"charges":{}},"delta":{"mean":0.16666666666666666,"lower":-1.2429353600841981,"upper":1.5089962178795266,"sd":0.8348471099367218,"wins":3,"ties":7,"losses":2,"pairs_to_settle":243,"method":"gaffke","assumed":{"low":-3.0,"high":3.0,"source":"game"}},"adjusted_delta":{"mean":0.41666666666641666,"lower":0.4166666445737807,"upper":0.41666668875866103,"sd":7.930160460695096e-13,"wins":12,"ties":0,"losses":0,"pairs_to_settle":null,"method":"gaffke","assumed":{"low":-0.20833333333400006,"high":0.20833333333400006,"source":"exact"}},"sprt":null,"pentanomial":null,"elo":null,"luck_may_help":false,"repeats":0,"warnings":[],"setting":{"game":"game.py:HighCard","game_fingerprint":"93a5dc402c116836beff442d64d0e5095ae0e2ab641154313781d3fe52250a07","seats":2,"cohort":"0:12","seeds":"0:12","max_moves":1000000,"budget":"no budget","work":null,"time_ms":null,"clock":null,"luck_model":"rollouts","luck_fingerprint":"aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3","scoring":"points","format":"head to head","field":[],"clock_moves":null,"on_fault":"invalid","retries":0,"games_each":null,"luck_fit":true,"has_moves":true,"imported":null},"trust_work":false,"candidates_tried":1,"earlier_confirmations":[],"about":"policies"}','2027-01-02T13:52:44Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(2,0,'inconclusive',NULL,'{"run":"db46c9b56ada.1","verdict":"inconclusive","evidence":"exploratory","evidence_reason":"these seeds are reusable; only validation or final seeds confirm","failures":[],"registration":"db46c9b56ada9d2c1c90cdd3fcfecd436d9cb89ff585f2fe264a905b54a187b2","registered":"2027-01-02T13:52:47Z","reused_games":0,"practice_games":26,"spent":{"cost":6.25,"tokens":250.0},"attempt":1,"chosen_from":1,"pairs":12,"block_games":2,"gates":[{"gate":"lower(delta.adjusted_score) > 0","passed":false,"verdict":"inconclusive","left":-1.473095261685872,"right":0.0,"error_control":true,"assumed":{"adjusted_score":{"low":-3.0,"high":3.0,"source":"game"}}}],"candidate":{"spec":"remote.py","fingerprint":"b38d38ed70d0f04ba2612948a24afa65ef1d7b05f0fedd5868ecd1cdeed43f5e","name":"remote","label":"remote","odds":1.0,"commit":null,"subject":null,"reads_hidden":false,"metered":false,"mean_score":-0.125,"median_score":0.0,"sd_score":0.22613350843332272,"mean_moves":2.0,"capped":0,"time_losses":0,"forfeits":0,"retries":0,"wins":null,"draws":null,"losses":null,"work_per_move":null,"ms_per_move":59.002029166666674,"mean_adjusted_score":-0.0830242061222677,"sd_adjusted_score":0.206925472,"luck_ms_per_move":1.1587693335665488,"charges":{"cost":0.25,"tokens":10.0}},"baseline":{"spec":"states.py","fingerprint":"fc9fdb4957f8ba72981195b885916c0ece5504633e875dbfac6b5a26cb5ceff0","name":"states","label":"states","odds":1.0,"commit":null,"subject":null,"reads_hidden":false,"metered":false,"mean_score":0.125,"median_score":0.0,"sd_score":0.22613350843332272,"mean_moves":2.0,"capped":0,"time_losses":0,"forfeits":0,"retries":0,"wins":null,"draws":null,"losses":null,"work_per_move":null,"ms_per_move":0.07108333333333333,"mean_adjusted_score":0.0830242061222677,"sd_adjusted_score":0.206925472,"luck_ms_per_move":1.1587693335665488,"charges":{}},"delta":{"mean":-0.25,"lower":-1.5408224789447207,"upper":1.1496342720509416,"sd":0.45226701686664544,"wins":0,"ties":9,"losses":3,"pairs_to_settle":95,"method":"gaffke","assumed":{"low":-3.0,"high":3.0,"source":"game"}},"adjusted_delta":{"mean":-0.1660484122445354,"lower":-1.4730952616858728,"upper":1.2132094148025026,"sd":0.41385094345774226,"wins":1,"ties":8,"losses":3,"pairs_to_settle":148,"method":"gaffke","assumed":{"low":-3.0,"high":3.0,"source":"game"}},"sprt":null,"pentanomial":null,"elo":null,"luck_may_help":false,"repeats":0,"warnings":[],"setting":{"game":"game.py:HighCard","game_fingerprint":"93a5dc402c116836beff442d64d0e5095ae0e2ab641154313781d3fe52250a07","seats":2,"cohort":"0:12","seeds":"0:12","max_moves":1000000,"budget":"no budget","work":null,"time_ms":null,"clock":null,"luck_model":"rollouts","luck_fingerprint":"aa5743a4ad1f26bb175b21d33c7f376d60095d7e506bbe03d8562ffdea5086e3","scoring":"points","format":"head to head","field":[],"clock_moves":null,"on_fault":"bad answers forfeit","retries":0,"games_each":null,"luck_fit":true,"has_moves":true,"imported":null},"trust_work":false,"candidates_tried":2,"earlier_confirmations":[],"about":"policies"}','2027-01-02T13:52:48Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(4,0,'complete',NULL,'{"run":"1cb2d67f6385.1","verdict":"complete","evidence":"exploratory","evidence_reason":"these seeds are reusable; only validation or final seeds confirm","failures":[],"registration":"1cb2d67f6385910a444219d622bdc80e6d3fc0e625957f80f6b93fa615e19b0c","registered":"2027-01-02T13:52:49Z","reused_games":0,"practice_games":null,"spent":{},"attempt":1,"chosen_from":1,"games":16,"setting":{"game":"dice","game_fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","seats":1,"cohort":"400:4","seeds":"400:4","max_moves":2000,"budget":"no budget","work":null,"time_ms":null,"clock":null,"luck_model":null,"luck_fingerprint":null,"scoring":"points","format":"one seat","field":[],"clock_moves":null,"on_fault":"invalid","retries":0,"games_each":null,"luck_fit":false,"has_moves":true,"imported":null}}','2027-01-02T13:52:49Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(3,0,'complete',NULL,'{"run":"d45990ffbc8f.1","verdict":"complete","evidence":"exploratory","evidence_reason":"these seeds are reusable; only validation or final seeds confirm","failures":[],"registration":"d45990ffbc8f29a7aa12343725ab7f7d627b0ec966986a5170f6a7dd7cc22daa","registered":"2027-01-02T13:52:49Z","reused_games":0,"practice_games":48,"spent":{},"attempt":1,"chosen_from":1,"games":16,"about":"methods","sides":["learner@1","learner@3"],"gates":[],"stopped_at":null}','2027-01-02T13:52:49Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(6,0,'complete',NULL,'{"run":"57a78b171143.1","verdict":"complete","evidence":"exploratory","evidence_reason":"these results were imported from scores.csv, and not registered first","failures":[],"registration":"57a78b1711435e31128c4fcbf4830fb0c40b86709e0f14fdd5da2f3d5b45a148","registered":"2027-01-02T13:52:50Z","reused_games":0,"practice_games":null,"spent":{},"attempt":1,"chosen_from":1,"games":0,"setting":{"game":"dice","game_fingerprint":"9b74ef9a54ba44d155c8a6658b9ac2537bd5466c2096f583665021dfb916fb4a","seats":1,"cohort":"unpaired","seeds":"0x7FFFFFFFFFFFFFFE:1","max_moves":1000000,"budget":"no budget","work":null,"time_ms":null,"clock":null,"luck_model":null,"luck_fingerprint":null,"scoring":"points","format":"one seat","field":[],"clock_moves":null,"on_fault":"invalid","retries":0,"games_each":null,"luck_fit":false,"has_moves":false,"imported":"scores.csv"}}','2027-01-02T13:52:50Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(5,0,'complete',NULL,'{"run":"95288610f288.1","verdict":"complete","evidence":"exploratory","evidence_reason":"these results were imported from scores.csv, and not registered first","failures":[],"registration":"95288610f2887c190bb105d00566cd36921c50d5cbf3f003f7faaadcf1604e4c","registered":"2027-01-02T13:52:50Z","reused_games":0,"practice_games":0,"spent":{},"attempt":1,"chosen_from":1,"games":0,"about":"methods","sides":["paper"],"gates":[],"stopped_at":null}','2027-01-02T13:52:50Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(7,0,'pass',NULL,'{"run":"542b34bd815e.1","verdict":"pass","evidence":"confirmatory","evidence_reason":"nobody had seen these seeds when the run was registered","failures":[],"registration":"542b34bd815e1f697105e5e42d20cb8d9c135efa2e585961cd6c28810c395ce0","registered":"2027-01-02T13:52:51Z","reused_games":0,"practice_games":192,"spent":{},"attempt":1,"chosen_from":1,"pairs":20,"block_games":2,"gates":[{"gate":"lower(delta.score) > 0","passed":true,"verdict":"pass","left":1.2914303480382472,"right":0.0,"error_control":true,"assumed":{"score":{"low":-3.2380671568046333,"high":6.450229475563864,"source":"seen"}}}],"candidate":{"spec":"bid(level=3)","fingerprint":"b50b24eaee0ef5cf2d2a131a611fa8e33e7cbd01a25267b966d00dd0ca50d3ac","name":null,"label":"level=3","odds":1.0,"commit":null,"subject":null,"reads_hidden":false,"metered":false,"mean_score":3.1201988351086865,"median_score":2.792167906786049,"sd_score":1.44480578910512,"mean_moves":1.0,"capped":0,"time_losses":0,"forfeits":0,"retries":0,"wins":null,"draws":null,"losses":null,"work_per_move":null,"ms_per_move":0.010205,"mean_adjusted_score":null,"sd_adjusted_score":null,"luck_ms_per_move":null,"charges":{}},"baseline":{"spec":"bid","fingerprint":"3b37ef9ebdc91c73ab497149068144f28d710b2cb5da037354b37a320a976a4c","name":null,"label":"bid","odds":1.0,"commit":null,"subject":null,"reads_hidden":false,"metered":false,"mean_score":-0.05963141934013192,"median_score":0.3002541732574715,"sd_score":1.252227209394563,"mean_moves":1.0,"capped":0,"time_losses":0,"forfeits":0,"retries":0,"wins":null,"draws":null,"losses":null,"work_per_move":null,"ms_per_move":0.010565,"mean_adjusted_score":null,"sd_adjusted_score":null,"luck_ms_per_move":null,"charges":{}},"delta":{"mean":3.179830254448819,"lower":1.2914303480382472,"upper":4.260220833926495,"sd":1.6486353871741704,"wins":19,"ties":0,"losses":1,"pairs_to_settle":null,"method":"gaffke","assumed":{"low":-3.2380671568046333,"high":6.450229475563864,"source":"seen"}},"adjusted_delta":null,"sprt":null,"pentanomial":null,"elo":null,"luck_may_help":false,"repeats":0,"warnings":[],"setting":{"game":"dice","game_fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","seats":1,"cohort":"validation:20","seeds":"0x7D700000:20","max_moves":2000,"budget":"no budget","work":null,"time_ms":null,"clock":null,"luck_model":null,"luck_fingerprint":null,"scoring":"points","format":"one seat","field":[],"clock_moves":null,"on_fault":"invalid","retries":0,"games_each":null,"luck_fit":false,"has_moves":true,"imported":null},"trust_work":false,"candidates_tried":1,"earlier_confirmations":[],"about":"policies"}','2027-01-02T13:52:51Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(9,0,'complete',NULL,'{"run":"3fb2fc65cfc7.1","verdict":"complete","evidence":"exploratory","evidence_reason":"these seeds are reusable; only validation or final seeds confirm","failures":[],"registration":"3fb2fc65cfc7db3b3386edc96a27545c983f8e3dad051a0af760184dd59e5c68","registered":"2027-01-02T13:52:53Z","reused_games":16,"practice_games":null,"spent":{},"attempt":1,"chosen_from":1,"games":16,"setting":{"game":"dice","game_fingerprint":"326de692af353d9e35cf67706658a603307d6e78dc78aa34d25f0fbec58fc347","seats":1,"cohort":"400:4","seeds":"400:4","max_moves":2000,"budget":"no budget","work":null,"time_ms":null,"clock":null,"luck_model":null,"luck_fingerprint":null,"scoring":"points","format":"one seat","field":[],"clock_moves":null,"on_fault":"invalid","retries":0,"games_each":null,"luck_fit":false,"has_moves":true,"imported":null}}','2027-01-02T13:52:53Z','0.3.0',3);
INSERT INTO "verdicts" VALUES(8,0,'inconclusive',NULL,'{"run":"95341c808a4d.1","verdict":"inconclusive","evidence":"exploratory","evidence_reason":"these seeds are reusable; only validation or final seeds confirm","failures":[],"registration":"95341c808a4d2ab5f791da0aa51e7b8b3436796baf0f0a73e30f4bbca7af6623","registered":"2027-01-02T13:52:53Z","reused_games":16,"practice_games":56,"spent":{},"attempt":1,"chosen_from":2,"games":16,"about":"methods","sides":["learner@3","learner@1"],"gates":[{"gate":"lower(improvement(delta.score)) > 0.5","passed":false,"verdict":"inconclusive","left":0.0,"right":0.5,"error_control":true,"assumed":{"score":{"low":0.0,"high":3.3975610033639,"source":"seen"}}}],"stopped_at":null}','2027-01-02T13:52:53Z','0.3.0',3);
CREATE TRIGGER frozen_no_update BEFORE UPDATE ON frozen  BEGIN SELECT RAISE(ABORT, 'frozen is append-only'); END;
CREATE TRIGGER frozen_no_delete BEFORE DELETE ON frozen  BEGIN SELECT RAISE(ABORT, 'frozen is append-only'); END;
CREATE TRIGGER cohorts_no_update BEFORE UPDATE ON cohorts  BEGIN SELECT RAISE(ABORT, 'cohorts is append-only'); END;
CREATE TRIGGER cohorts_no_delete BEFORE DELETE ON cohorts  BEGIN SELECT RAISE(ABORT, 'cohorts is append-only'); END;
CREATE TRIGGER registrations_no_update BEFORE UPDATE ON registrations  BEGIN SELECT RAISE(ABORT, 'registrations is append-only'); END;
CREATE TRIGGER registrations_no_delete BEFORE DELETE ON registrations  BEGIN SELECT RAISE(ABORT, 'registrations is append-only'); END;
CREATE TRIGGER runs_no_update BEFORE UPDATE ON runs  BEGIN SELECT RAISE(ABORT, 'runs is append-only'); END;
CREATE TRIGGER runs_no_delete BEFORE DELETE ON runs  BEGIN SELECT RAISE(ABORT, 'runs is append-only'); END;
CREATE TRIGGER run_seeds_no_update BEFORE UPDATE ON run_seeds  BEGIN SELECT RAISE(ABORT, 'run_seeds is append-only'); END;
CREATE TRIGGER run_seeds_no_delete BEFORE DELETE ON run_seeds  BEGIN SELECT RAISE(ABORT, 'run_seeds is append-only'); END;
CREATE TRIGGER lineups_no_update BEFORE UPDATE ON lineups  BEGIN SELECT RAISE(ABORT, 'lineups is append-only'); END;
CREATE TRIGGER lineups_no_delete BEFORE DELETE ON lineups  BEGIN SELECT RAISE(ABORT, 'lineups is append-only'); END;
CREATE TRIGGER run_lineups_no_update BEFORE UPDATE ON run_lineups  BEGIN SELECT RAISE(ABORT, 'run_lineups is append-only'); END;
CREATE TRIGGER run_lineups_no_delete BEFORE DELETE ON run_lineups  BEGIN SELECT RAISE(ABORT, 'run_lineups is append-only'); END;
CREATE TRIGGER games_no_update BEFORE UPDATE ON "games_2"  BEGIN SELECT RAISE(ABORT, 'games is append-only'); END;
CREATE TRIGGER games_no_delete BEFORE DELETE ON "games_2"  BEGIN SELECT RAISE(ABORT, 'games is append-only'); END;
CREATE TRIGGER luck_no_update BEFORE UPDATE ON "luck_2"  BEGIN SELECT RAISE(ABORT, 'luck is append-only'); END;
CREATE TRIGGER luck_no_delete BEFORE DELETE ON "luck_2"  BEGIN SELECT RAISE(ABORT, 'luck is append-only'); END;
CREATE TRIGGER failures_no_update BEFORE UPDATE ON failures  BEGIN SELECT RAISE(ABORT, 'failures is append-only'); END;
CREATE TRIGGER failures_no_delete BEFORE DELETE ON failures  BEGIN SELECT RAISE(ABORT, 'failures is append-only'); END;
CREATE TRIGGER retries_no_update BEFORE UPDATE ON retries  BEGIN SELECT RAISE(ABORT, 'retries is append-only'); END;
CREATE TRIGGER retries_no_delete BEFORE DELETE ON retries  BEGIN SELECT RAISE(ABORT, 'retries is append-only'); END;
CREATE TRIGGER verdicts_no_update BEFORE UPDATE ON verdicts  BEGIN SELECT RAISE(ABORT, 'verdicts is append-only'); END;
CREATE TRIGGER verdicts_no_delete BEFORE DELETE ON verdicts  BEGIN SELECT RAISE(ABORT, 'verdicts is append-only'); END;
CREATE INDEX "runs_by_request"
    ON "runs" ("request");
CREATE INDEX "lineups_by_key"
    ON "lineups" ("key");
CREATE INDEX "failures_by_run"
    ON "failures" ("run");
CREATE TRIGGER inputs_no_update BEFORE UPDATE ON inputs  BEGIN SELECT RAISE(ABORT, 'inputs is append-only'); END;
CREATE TRIGGER inputs_no_delete BEFORE DELETE ON inputs  BEGIN SELECT RAISE(ABORT, 'inputs is append-only'); END;
CREATE INDEX "inputs_by_fingerprint"
    ON "inputs" ("fingerprint");
CREATE TRIGGER frozen_no_replace BEFORE INSERT ON frozen WHEN EXISTS (SELECT 1 FROM frozen WHERE rowid = NEW.rowid) OR EXISTS (SELECT 1 FROM frozen WHERE name = NEW.name) BEGIN SELECT RAISE(ABORT, 'frozen is append-only'); END;
CREATE TRIGGER cohorts_no_replace BEFORE INSERT ON cohorts WHEN EXISTS (SELECT 1 FROM cohorts WHERE rowid = NEW.rowid) OR EXISTS (SELECT 1 FROM cohorts WHERE family = NEW.family AND name = NEW.name) BEGIN SELECT RAISE(ABORT, 'cohorts is append-only'); END;
CREATE TRIGGER registrations_no_replace BEFORE INSERT ON registrations WHEN EXISTS (SELECT 1 FROM registrations WHERE rowid = NEW.rowid) OR EXISTS (SELECT 1 FROM registrations WHERE hash = NEW.hash) BEGIN SELECT RAISE(ABORT, 'registrations is append-only'); END;
CREATE TRIGGER runs_no_replace BEFORE INSERT ON runs WHEN EXISTS (SELECT 1 FROM runs WHERE id = NEW.id) OR EXISTS (SELECT 1 FROM runs WHERE name = NEW.name) OR EXISTS (SELECT 1 FROM runs WHERE registration = NEW.registration AND attempt = NEW.attempt) BEGIN SELECT RAISE(ABORT, 'runs is append-only'); END;
CREATE TRIGGER run_seeds_no_replace BEFORE INSERT ON run_seeds WHEN EXISTS (SELECT 1 FROM run_seeds WHERE run = NEW.run AND purpose = NEW.purpose AND position = NEW.position) BEGIN SELECT RAISE(ABORT, 'run_seeds is append-only'); END;
CREATE TRIGGER lineups_no_replace BEFORE INSERT ON lineups WHEN EXISTS (SELECT 1 FROM lineups WHERE id = NEW.id) BEGIN SELECT RAISE(ABORT, 'lineups is append-only'); END;
CREATE TRIGGER run_lineups_no_replace BEFORE INSERT ON run_lineups WHEN EXISTS (SELECT 1 FROM run_lineups WHERE run = NEW.run AND slot = NEW.slot) BEGIN SELECT RAISE(ABORT, 'run_lineups is append-only'); END;
CREATE TRIGGER games_no_replace BEFORE INSERT ON "games_2" WHEN EXISTS (SELECT 1 FROM games WHERE lineup = NEW.lineup AND seed = NEW.seed) BEGIN SELECT RAISE(ABORT, 'games is append-only'); END;
CREATE TRIGGER luck_no_replace BEFORE INSERT ON "luck_2" WHEN EXISTS (SELECT 1 FROM luck WHERE lineup = NEW.lineup AND model = NEW.model AND seed = NEW.seed) BEGIN SELECT RAISE(ABORT, 'luck is append-only'); END;
CREATE TRIGGER failures_no_replace BEFORE INSERT ON failures WHEN EXISTS (SELECT 1 FROM failures WHERE id = NEW.id) BEGIN SELECT RAISE(ABORT, 'failures is append-only'); END;
CREATE TRIGGER retries_no_replace BEFORE INSERT ON retries WHEN EXISTS (SELECT 1 FROM retries WHERE rowid = NEW.rowid) OR EXISTS (SELECT 1 FROM retries WHERE run = NEW.run AND round = NEW.round) BEGIN SELECT RAISE(ABORT, 'retries is append-only'); END;
CREATE TRIGGER verdicts_no_replace BEFORE INSERT ON verdicts WHEN EXISTS (SELECT 1 FROM verdicts WHERE rowid = NEW.rowid) OR EXISTS (SELECT 1 FROM verdicts WHERE run = NEW.run AND round = NEW.round) BEGIN SELECT RAISE(ABORT, 'verdicts is append-only'); END;
CREATE TRIGGER inputs_no_replace BEFORE INSERT ON inputs WHEN EXISTS (SELECT 1 FROM inputs WHERE lineup = NEW.lineup AND fingerprint = NEW.fingerprint AND kind = NEW.kind AND name = NEW.name AND version = NEW.version) BEGIN SELECT RAISE(ABORT, 'inputs is append-only'); END;
CREATE TRIGGER games_3_no_update BEFORE UPDATE ON games  BEGIN SELECT RAISE(ABORT, 'games is append-only'); END;
CREATE TRIGGER games_3_no_delete BEFORE DELETE ON games  BEGIN SELECT RAISE(ABORT, 'games is append-only'); END;
CREATE TRIGGER games_3_no_replace BEFORE INSERT ON games WHEN EXISTS (SELECT 1 FROM games WHERE lineup = NEW.lineup AND seed = NEW.seed) BEGIN SELECT RAISE(ABORT, 'games is append-only'); END;
CREATE TRIGGER luck_3_no_update BEFORE UPDATE ON luck  BEGIN SELECT RAISE(ABORT, 'luck is append-only'); END;
CREATE TRIGGER luck_3_no_delete BEFORE DELETE ON luck  BEGIN SELECT RAISE(ABORT, 'luck is append-only'); END;
CREATE TRIGGER luck_3_no_replace BEFORE INSERT ON luck WHEN EXISTS (SELECT 1 FROM luck WHERE lineup = NEW.lineup AND model = NEW.model AND seed = NEW.seed) BEGIN SELECT RAISE(ABORT, 'luck is append-only'); END;
CREATE TRIGGER seatings_3_no_update BEFORE UPDATE ON seatings  BEGIN SELECT RAISE(ABORT, 'seatings is append-only'); END;
CREATE TRIGGER seatings_3_no_delete BEFORE DELETE ON seatings  BEGIN SELECT RAISE(ABORT, 'seatings is append-only'); END;
CREATE TRIGGER seatings_3_no_replace BEFORE INSERT ON seatings WHEN EXISTS (SELECT 1 FROM seatings WHERE run = NEW.run AND slot = NEW.slot) BEGIN SELECT RAISE(ABORT, 'seatings is append-only'); END;
CREATE TRIGGER run_facts_3_no_update BEFORE UPDATE ON run_facts  BEGIN SELECT RAISE(ABORT, 'run_facts is append-only'); END;
CREATE TRIGGER run_facts_3_no_delete BEFORE DELETE ON run_facts  BEGIN SELECT RAISE(ABORT, 'run_facts is append-only'); END;
CREATE TRIGGER run_facts_3_no_replace BEFORE INSERT ON run_facts WHEN EXISTS (SELECT 1 FROM run_facts WHERE run = NEW.run) BEGIN SELECT RAISE(ABORT, 'run_facts is append-only'); END;
CREATE TRIGGER run_sides_3_no_update BEFORE UPDATE ON run_sides  BEGIN SELECT RAISE(ABORT, 'run_sides is append-only'); END;
CREATE TRIGGER run_sides_3_no_delete BEFORE DELETE ON run_sides  BEGIN SELECT RAISE(ABORT, 'run_sides is append-only'); END;
CREATE TRIGGER run_sides_3_no_replace BEFORE INSERT ON run_sides WHEN EXISTS (SELECT 1 FROM run_sides WHERE run = NEW.run AND place = NEW.place) BEGIN SELECT RAISE(ABORT, 'run_sides is append-only'); END;
CREATE TRIGGER requests_3_no_update BEFORE UPDATE ON requests  BEGIN SELECT RAISE(ABORT, 'requests is append-only'); END;
CREATE TRIGGER requests_3_no_delete BEFORE DELETE ON requests  BEGIN SELECT RAISE(ABORT, 'requests is append-only'); END;
CREATE TRIGGER requests_3_no_replace BEFORE INSERT ON requests WHEN EXISTS (SELECT 1 FROM requests WHERE id = NEW.id) BEGIN SELECT RAISE(ABORT, 'requests is append-only'); END;
CREATE TRIGGER imported_scores_3_no_update BEFORE UPDATE ON imported_scores  BEGIN SELECT RAISE(ABORT, 'imported_scores is append-only'); END;
CREATE TRIGGER imported_scores_3_no_delete BEFORE DELETE ON imported_scores  BEGIN SELECT RAISE(ABORT, 'imported_scores is append-only'); END;
CREATE TRIGGER imported_scores_3_no_replace BEFORE INSERT ON imported_scores WHEN EXISTS (SELECT 1 FROM imported_scores WHERE fingerprint = NEW.fingerprint) BEGIN SELECT RAISE(ABORT, 'imported_scores is append-only'); END;
CREATE TRIGGER machines_3_no_update BEFORE UPDATE ON machines  BEGIN SELECT RAISE(ABORT, 'machines is append-only'); END;
CREATE TRIGGER machines_3_no_delete BEFORE DELETE ON machines  BEGIN SELECT RAISE(ABORT, 'machines is append-only'); END;
CREATE TRIGGER machines_3_no_replace BEFORE INSERT ON machines WHEN EXISTS (SELECT 1 FROM machines WHERE id = NEW.id) BEGIN SELECT RAISE(ABORT, 'machines is append-only'); END;
CREATE TRIGGER verdict_seals_3_no_update BEFORE UPDATE ON verdict_seals  BEGIN SELECT RAISE(ABORT, 'verdict_seals is append-only'); END;
CREATE TRIGGER verdict_seals_3_no_delete BEFORE DELETE ON verdict_seals  BEGIN SELECT RAISE(ABORT, 'verdict_seals is append-only'); END;
CREATE TRIGGER verdict_seals_3_no_replace BEFORE INSERT ON verdict_seals WHEN EXISTS (SELECT 1 FROM verdict_seals WHERE run = NEW.run AND round = NEW.round) BEGIN SELECT RAISE(ABORT, 'verdict_seals is append-only'); END;
CREATE INDEX games_with_faults ON games (lineup, seed) WHERE "end" IN ('forfeit', 'time');
CREATE INDEX failures_by_game ON failures (lineup, seed);
CREATE INDEX queue_by_state ON queue (state);
CREATE INDEX queue_by_watches ON queue (watches);
CREATE INDEX runs_by_parent ON runs (parent);
CREATE INDEX runs_by_family ON runs (family);
CREATE INDEX run_facts_by_root ON run_facts (root);
CREATE INDEX run_sides_by_fingerprint ON run_sides (fingerprint);
CREATE INDEX requests_by_roster ON requests (roster);
CREATE VIEW "run_summary" AS 
SELECT runs.id, runs.name AS run, registrations.kind, runs.created AS registered, game,
    nullif(cohort, '') AS cohort,
    coalesce(
        json_extract(runs.details, '$.evidence.label'),
        json_extract(verdicts.document, '$.evidence')
    ) AS evidence,
    verdicts.verdict, verdicts.seeds_used, verdicts.document AS result,
    (SELECT count(*) FROM failures WHERE failures.run = runs.id) AS failure_count,
    roots.name AS root, step
FROM runs
JOIN registrations ON registrations.hash = runs.registration
JOIN run_facts ON run_facts.run = runs.id
JOIN runs AS roots ON roots.id = run_facts.root
LEFT JOIN verdicts ON verdicts.run = runs.id
    AND verdicts.round = (SELECT count(*) FROM retries WHERE retries.run = runs.id);
CREATE VIEW "run_games" AS 
    SELECT run, policy, fingerprint, seat, seed, score, moves, work, seconds, "end", metrics,
        adjusted_score, seating, spec, role, odds, side, member, game, root, commit_id, subject
    FROM (SELECT *, score - luck AS adjusted_score FROM (
        SELECT run_summary.run, policy, fingerprint, seated.key AS seat, seed, moves, "end",
            slot AS seating, spec, role, odds, side, member, run_facts.game, run_summary.root,
            commit_id, subject,
            position + seed - first AS position, repeated, 
    json_extract(seats, printf('$[%d]', seated.key) || '[0]') AS score,
    json_extract(seats, printf('$[%d]', seated.key) || '[3]') AS work,
    json_extract(seats, printf('$[%d]', seated.key) || '[2]') AS seconds,
    coalesce(json_patch(
        json_extract(seats, printf('$[%d]', seated.key) || '[7]'),
        json_patch(metrics, json_extract(seats, printf('$[%d]', seated.key) || '[6]'))
    ), metrics) AS metrics
,
            coalesce(
                (SELECT json_extract(points, printf('$[%d]', seated.key)) FROM luck WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed),
                (SELECT points FROM luck_2 WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed)
            ) AS luck
        FROM run_summary
        CROSS JOIN run_facts ON run_facts.run = run_summary.id AND luck_fit = 0
        CROSS JOIN seatings ON seatings.run = run_summary.id
        CROSS JOIN json_each(seatings.policies) AS seated
        CROSS JOIN run_sides ON run_sides.run = run_summary.id AND place = seated.value
        CROSS JOIN run_seeds ON run_seeds.run = run_summary.id AND purpose = 'play'
        CROSS JOIN games AS games
            ON games.lineup = seatings.lineup AND seed BETWEEN first AND first + count - 1
        WHERE seeds_used IS NULL OR position + seed - first < seeds_used
         UNION ALL 
        SELECT run_summary.run, policy, fingerprint, seated.key AS seat, seed, moves, "end",
            slot AS seating, spec, role, odds, side, member, run_facts.game, run_summary.root,
            commit_id, subject,
            position + seed - first AS position, repeated, 
    CASE WHEN seated.key = 0 THEN score WHEN seats IS NULL THEN 1 - score
        ELSE json_extract(seats, printf('$[%d].', seated.key) || 'score') END AS score,
    CASE seated.key WHEN 0 THEN work_0 WHEN 1 THEN work_1
        ELSE json_extract(seats, printf('$[%d].', seated.key) || 'work') END AS work,
    CASE seated.key WHEN 0 THEN seconds_0 WHEN 1 THEN seconds_1
        ELSE json_extract(seats, printf('$[%d].', seated.key) || 'seconds') END AS seconds,
    coalesce(json_patch(metrics, json_extract(seats, printf('$[%d].', seated.key) || 'metrics')), metrics) AS metrics
,
            coalesce(
                (SELECT json_extract(points, printf('$[%d]', seated.key)) FROM luck WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed),
                (SELECT points FROM luck_2 WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed)
            ) AS luck
        FROM run_summary
        CROSS JOIN run_facts ON run_facts.run = run_summary.id AND luck_fit = 0
        CROSS JOIN seatings ON seatings.run = run_summary.id
        CROSS JOIN json_each(seatings.policies) AS seated
        CROSS JOIN run_sides ON run_sides.run = run_summary.id AND place = seated.value
        CROSS JOIN run_seeds ON run_seeds.run = run_summary.id AND purpose = 'play'
        CROSS JOIN games_2 AS games
            ON games.lineup = seatings.lineup AND seed BETWEEN first AND first + count - 1
        WHERE seeds_used IS NULL OR position + seed - first < seeds_used
        )) WHERE position >= repeated
     UNION ALL 
    SELECT run, policy, fingerprint, seat, seed, score, moves, work, seconds, "end", metrics,
        adjusted_score, seating, spec, role, odds, side, member, game, root, commit_id, subject
    FROM (
SELECT *, score - luck * CASE WHEN count(luck) OVER earlier < 8 THEN 0 ELSE coalesce(
    (avg(score * luck) OVER earlier - avg(score) OVER earlier * avg(luck) OVER earlier)
    / (avg(luck * luck) OVER earlier - avg(luck) OVER earlier * avg(luck) OVER earlier), 0
) END AS adjusted_score
FROM (
        SELECT run_summary.run, policy, fingerprint, seated.key AS seat, seed, moves, "end",
            slot AS seating, spec, role, odds, side, member, run_facts.game, run_summary.root,
            commit_id, subject,
            position + seed - first AS position, repeated, 
    json_extract(seats, printf('$[%d]', seated.key) || '[0]') AS score,
    json_extract(seats, printf('$[%d]', seated.key) || '[3]') AS work,
    json_extract(seats, printf('$[%d]', seated.key) || '[2]') AS seconds,
    coalesce(json_patch(
        json_extract(seats, printf('$[%d]', seated.key) || '[7]'),
        json_patch(metrics, json_extract(seats, printf('$[%d]', seated.key) || '[6]'))
    ), metrics) AS metrics
,
            coalesce(
                (SELECT json_extract(points, printf('$[%d]', seated.key)) FROM luck WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed),
                (SELECT points FROM luck_2 WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed)
            ) AS luck
        FROM run_summary
        CROSS JOIN run_facts ON run_facts.run = run_summary.id AND luck_fit = 1
        CROSS JOIN seatings ON seatings.run = run_summary.id
        CROSS JOIN json_each(seatings.policies) AS seated
        CROSS JOIN run_sides ON run_sides.run = run_summary.id AND place = seated.value
        CROSS JOIN run_seeds ON run_seeds.run = run_summary.id AND purpose = 'play'
        CROSS JOIN games AS games
            ON games.lineup = seatings.lineup AND seed BETWEEN first AND first + count - 1
        WHERE seeds_used IS NULL OR position + seed - first < seeds_used
         UNION ALL 
        SELECT run_summary.run, policy, fingerprint, seated.key AS seat, seed, moves, "end",
            slot AS seating, spec, role, odds, side, member, run_facts.game, run_summary.root,
            commit_id, subject,
            position + seed - first AS position, repeated, 
    CASE WHEN seated.key = 0 THEN score WHEN seats IS NULL THEN 1 - score
        ELSE json_extract(seats, printf('$[%d].', seated.key) || 'score') END AS score,
    CASE seated.key WHEN 0 THEN work_0 WHEN 1 THEN work_1
        ELSE json_extract(seats, printf('$[%d].', seated.key) || 'work') END AS work,
    CASE seated.key WHEN 0 THEN seconds_0 WHEN 1 THEN seconds_1
        ELSE json_extract(seats, printf('$[%d].', seated.key) || 'seconds') END AS seconds,
    coalesce(json_patch(metrics, json_extract(seats, printf('$[%d].', seated.key) || 'metrics')), metrics) AS metrics
,
            coalesce(
                (SELECT json_extract(points, printf('$[%d]', seated.key)) FROM luck WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed),
                (SELECT points FROM luck_2 WHERE lineup = games.lineup AND model = luck_model AND seed = games.seed)
            ) AS luck
        FROM run_summary
        CROSS JOIN run_facts ON run_facts.run = run_summary.id AND luck_fit = 1
        CROSS JOIN seatings ON seatings.run = run_summary.id
        CROSS JOIN json_each(seatings.policies) AS seated
        CROSS JOIN run_sides ON run_sides.run = run_summary.id AND place = seated.value
        CROSS JOIN run_seeds ON run_seeds.run = run_summary.id AND purpose = 'play'
        CROSS JOIN games_2 AS games
            ON games.lineup = seatings.lineup AND seed BETWEEN first AND first + count - 1
        WHERE seeds_used IS NULL OR position + seed - first < seeds_used
        ) WHERE luck IS NOT NULL
WINDOW earlier AS (
    PARTITION BY run, seating, seat ORDER BY position
    ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
)
) WHERE position >= repeated;
COMMIT;
