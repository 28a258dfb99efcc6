CREATE TABLE calls (client VARCHAR(40), number INT, PRIMARY KEY (client, number));
