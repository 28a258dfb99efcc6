import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.io.FileWriter;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Does what clients.py does, with the Java clients. */
public class Clients {
    interface Client {
        void call(int number) throws Exception;
    }

    public static void main(String[] names) throws Exception {
        CountDownLatch started = new CountDownLatch(names.length);
        for (String name : names) {
            Client client = name.equals("amqp") ? amqp(name) : new Sql(name);
            PrintWriter log = new PrintWriter(new FileWriter(System.getenv("LOGS") + "/" + name + ".log", true), true);
            new Thread(() -> run(client, log, started)).start();
        }
        started.await();
        System.out.println("every client works");
    }

    static void run(Client client, PrintWriter log, CountDownLatch started) {
        for (int number = 0; ; number++) {
            long start = System.nanoTime();
            String result = "ok " + number;
            try {
                client.call(number);
                if (number == 0) {
                    started.countDown();
                }
            } catch (Exception error) {
                result = "error " + error.toString().replace('\n', ' ');
            }
            log.println((System.nanoTime() - start) / 1_000_000 + " " + result);
            LockSupport.parkNanos(50_000_000);
        }
    }

    static Client amqp(String queue) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(System.getenv("AMQP_URL"));
        Channel channel = factory.newConnection().createChannel();
        channel.queueDeclare(queue, true, false, false, null);
        channel.confirmSelect();
        return number -> {
            channel.basicPublish("", queue, null, Integer.toString(number).getBytes());
            channel.waitForConfirmsOrDie();
            String body = new String(channel.basicGet(queue, true).getBody());
            if (Integer.parseInt(body) != number) {
                throw new IllegalStateException("sent " + number + " and got " + body);
            }
        };
    }

    static class Sql implements Client {
        final String name;
        Connection connection;

        Sql(String name) throws SQLException {
            this.name = name;
            connect();
        }

        void connect() throws SQLException {
            String url = name.startsWith("mariadb")
                ? "jdbc:mariadb://127.0.0.1:" + System.getenv("MYSQL_PORT") + "/shop?useServerPrepStmts=true"
                : "jdbc:postgresql://127.0.0.1:" + System.getenv("POSTGRES_PORT") + "/shop";
            connection = DriverManager.getConnection(url, "shop", System.getenv("DB_PASSWORD"));
            connection.setAutoCommit(name.endsWith("autocommit"));
        }

        PreparedStatement prepare(String text, int number) throws SQLException {
            PreparedStatement statement = connection.prepareStatement(text);
            statement.setString(1, name);
            statement.setInt(2, number);
            return statement;
        }

        public void call(int number) throws SQLException {
            boolean autocommit = name.endsWith("autocommit");
            String step = autocommit ? "commit" : "insert";
            try (PreparedStatement insert = prepare("INSERT INTO calls VALUES (?, ?)", number)) {
                insert.executeUpdate();
                if (!autocommit) {
                    step = "commit";
                    connection.commit();
                }
            } catch (SQLException error) {
                connect();
                String count = "SELECT COUNT(*) FROM calls WHERE client = ? AND number = ?";
                try (ResultSet rows = prepare(count, number).executeQuery()) {
                    rows.next();
                    throw new SQLException("step=" + step + " stored=" + rows.getInt(1) + " " + error);
                }
            }
        }
    }
}
